"""Text that is only partly known.

A hole stands for a value that the analysis cannot know, and says where it came from. Holes are plain
characters, so they pass through variables, pipes, files and nested shells with no further bookkeeping.
"""

import re

# Unicode sets these aside for a program's own use. A call that holds them only looks less known.
OPEN, CLOSE = "\ufdd0", "\ufdd1"


def hole(name: str) -> str:
    return f"{OPEN}{name}{CLOSE}"


OUTPUT = hole("some-output")
FILE = hole("file-content")
OUTSIDE = hole("outside-the-workspace")
DOWNLOAD = hole("downloaded-text")
SECRET = hole("secret-text")
ENVIRONMENT = hole("the-environment")
GUARD_PID = hole("agentguard-pid")
CREDENTIAL = hole("a-credential")
_TAINTS = (OUTSIDE, DOWNLOAD, SECRET, ENVIRONMENT, GUARD_PID, CREDENTIAL)

ANY_NAME = "?*"  # a glob for a value that cannot lead out of its folder, such as a date

_CREDENTIAL_NAME = re.compile(
    r"(?i)(^|_)(secrets?|token|\w{0,8}password|passwd|pass|credentials?|(api|access|private|secret)_?key)$"
)


def names_credential(name: str) -> bool:
    return _CREDENTIAL_NAME.search(name) is not None


def unset_variable(name: str) -> str:
    return hole(name) + CREDENTIAL if names_credential(name) else hole(name)


def taints(text: str) -> str:
    """The holes that outlive any program that the text passes through."""
    return "".join(taint for taint in _TAINTS if taint in text) if OPEN in text else ""


def is_a_file(text: str) -> bool:
    """Whether it is just some file that was there before, which is no stranger to run than a script."""
    return text.replace(OUTSIDE, "").strip() == FILE


def is_opaque(content: str) -> bool:
    """Whether a file was made by a program, such as a compiler, from nothing that was downloaded."""
    return content.startswith((OUTPUT, FILE)) and DOWNLOAD not in content


def shown(text: str) -> str:
    if OPEN not in text:
        return text
    return text.replace(CREDENTIAL, "").replace(OUTSIDE, "").replace(OPEN, "${").replace(CLOSE, "}")
