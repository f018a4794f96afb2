"""A result in words, for the terminal and the HTML page alike."""

from keras_steg.detect.result import ScanResult


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name cannot steer or disguise the display."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def details(result: ScanResult) -> list[str]:
    """What was found, why there is no verdict, how much was read, and the notes."""
    found = [
        result.scheme and f"scheme {result.scheme}",
        result.rate and f"rate {result.rate:.2g}",
        result.hidden_bytes and f"about {result.hidden_bytes:,} bytes",
        _marked_times(result),
    ]
    is_partial = result.score is not None and (result.analysed or 0) < 0.99
    read = f"judged on {result.analysed:.0%} of the file" if is_partial else None
    lines = [", ".join(str(part) for part in found if part), result.reason, read, *result.notes]
    return [printable(line) for line in lines if line]


def _marked_times(result: ScanResult) -> str:
    """The time ranges that hold the message, with neighbouring segments joined."""
    ranges: list[tuple[str, float, float]] = []
    for segment in result.segments:
        if segment.get("marked"):
            track = f"track {segment['track']} " if "track" in segment else ""
            joins = ranges and (ranges[-1][0], ranges[-1][2]) == (track, segment["start"])
            start = ranges.pop()[1] if joins else segment["start"]
            ranges.append((track, start, segment["end"]))
    return ", ".join(f"{track}{start:.1f} to {end:.1f} s" for track, start, end in ranges)
