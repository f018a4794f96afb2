"""A result in words, for the terminal and the HTML page alike."""

from keras_steg.detect.result import ScanResult

_FINDINGS_SHOWN = 10


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name cannot steer or disguise the display."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def details(result: ScanResult, with_checks: bool = False) -> list[str]:
    """For the terminal: what was found, why there is no verdict, and the notes."""
    lines = [*findings(result)[:_FINDINGS_SHOWN]]
    if (more := len(result.findings) - _FINDINGS_SHOWN) > 0:
        lines.append(f"and {more:,} more findings")
    lines += [*estimate(result), *remarks(result)]
    if result.checks and (with_checks or result.verdict == "stego"):
        lines.append(f"checks run: {', '.join(result.checks)}")
    return lines


def findings(result: ScanResult) -> list[str]:
    return [
        printable(f"{finding['place']}: {finding['saw']} ({finding['check']} check)")
        for finding in result.findings
    ]


def estimate(result: ScanResult) -> list[str]:
    """The scheme and the size of the message, as one line or none."""
    known = [
        result.scheme and f"scheme {result.scheme}",
        result.rate and f"rate {result.rate:.2g}",
        result.hidden_bytes and f"about {result.hidden_bytes:,} bytes",
    ]
    return [printable(", ".join(str(one) for one in known if one))] if any(known) else []


def remarks(result: ScanResult) -> list[str]:
    """Why there is no verdict, or else how much was read if not all; and the notes."""
    reason = result.reason
    if not reason and result.analysed is not None and result.analysed < 0.99:
        reason = f"judged on {result.analysed:.0%} of the file"
    return [printable(line) for line in (reason, *result.notes) if line]


def not_looked_for(result: ScanResult) -> list[str]:
    """What a verdict does not cover. Without any verdict, the reason has said so already."""
    if result.verdict not in ("clean", "stego"):
        return []
    return [
        printable(
            f"the scan did not look for {one['looks_for']}, since the {one['check']} check could "
            f"not run ({one['reason']})"
        )
        for one in result.unchecked
    ]
