"""Taking a command's output out of the frame that its host put around it. Hooks import this: keep it light."""

from __future__ import annotations

import re

# By host: what stands before the output, and what after it. A group holds an exit code or a signal.
_FRAMES = {
    "antigravity": (
        r"(?:(?:Created|Completed) At: .*\n)*\s*"
        r"(?:The command (?:completed successfully\.|(?:failed with exit code:|exited with code) (-?\d+)\.?)\s*"
        r"(?:Output:|Stdout:)?)?",
        r"\Z",
    ),
    "copilot": ("", r"<(?:shellId: [^<>\n]+ completed|exited) with exit code (-?\d+)>\s*\Z"),
    "gemini-cli": (
        r"(?:<untrusted_context[^>\n]*>\n)?(?:Output: (?:\(empty\))?)?",
        r"(?:\nExit Code: (-?\d+))?(?:\nSignal: (\w+))?(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?"
        r"(?:\n</untrusted_context>)?(?:\n\n<hook_context>\s*</hook_context>)?\Z",
    ),
}
_END_CHARS = 600


def unframed(output: str, host: str) -> tuple[str, bool | None]:
    """With whether it failed, if the frame says. These hosts report a command that failed as a tool that ran."""
    if host not in _FRAMES:
        return output, None
    before = re.match(_FRAMES[host][0], output)
    start = before.end() if before else 0
    after = re.compile(_FRAMES[host][1]).search(output, max(start, len(output) - _END_CHARS))
    codes = [code for match in (before, after) if match for code in match.groups() if code]
    text = output[start : after.start() if after else None].strip()
    if failure := next((code for code in codes if code != "0"), None):
        return f"Exit code {failure}\n{text}", True
    return text, False if codes else None
