"""The members of a package by name, each imported when it is first used."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import TypeVar

from keras_steg.errors import InputError

Member = TypeVar("Member")


class Catalogue(Mapping[str, Member]):
    """What the package's `__init__.pyi` lists, under its name in lower case."""

    def __init__(self, package: ModuleType, what: str) -> None:
        self._package, self._what = package, what
        self._attributes = {attribute.lower(): attribute for attribute in dir(package)}

    def __getitem__(self, name: str) -> Member:
        return getattr(self._package, self._attributes[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._attributes)

    def __len__(self) -> int:
        return len(self._attributes)

    def named(self, name: str) -> Member:
        """The member that a user asked for."""
        if name not in self:
            raise InputError(f"unknown {self._what} {name!r}; choose from {', '.join(self)}")
        return self[name]
