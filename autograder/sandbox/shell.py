"""The IPython shell in which a student's cells run, with no one at the keyboard."""

import builtins
import io
import os
import re
import sys
from contextlib import nullcontext, suppress
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope, no_var_expand
from traitlets.config import Config

from autograder.sandbox.renamed import restore_old_names

_INSTALLS = re.compile(r"\b(pip\d?|conda|mamba|apt|apt-get|uv)\b.*\b(install|add)\b")
_LOAD_LIBRARIES = "__import__('cloudpickle'); __import__('matplotlib.pyplot').pyplot.figure(); None"
_NOT_INSTALLED = "(Packages are not installed while grading.)"


class _Printed(io.TextIOBase):
    def __init__(self, shell: "Shell") -> None:
        self._shell = shell

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return "utf-8"

    def write(self, text: str) -> int:
        self._shell.add_text(text)
        return len(text)


class _LastValue(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        """There is no prompt to show."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.add_display(format_dict)


class _Displayed(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        """Earlier output stays, within the limit."""


def _no_keyboard(prompt: object = "") -> str:
    raise EOFError("there is no one to answer input() while grading")


def _brief(timeit: Any) -> Any:
    """`%timeit`, with a single run unless the code keeps the result."""

    def magic(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        options, statement = timeit.__self__.parse_options(
            line, "n:r:tcp:qov:", posix=False, strict=False, preserve_non_opts=True
        )
        is_kept = "o" in options or "v" in options
        return timeit(line if is_kept else f"-n1 -r1 -q {statement}", cell, local_ns)

    return needs_local_scope(no_var_expand(magic))


class Shell(InteractiveShell):
    outputs: list[list[str]]
    callables: list[Any]
    """Functions that were returned to a test, which knows them by number."""
    text_left = 0
    pictures_left = 0

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Any = cls.instance(
            config=config, displayhook_class=_LastValue, display_pub_class=_Displayed
        )
        shell.outputs, shell.callables = [], []
        shell.display_formatter.active_types = ["text/plain", "image/png"]
        for name in ("pip", "conda", "mamba", "uv"):
            shell.register_magic_function(lambda line: print(_NOT_INSTALLED), "line", name)
        for name in ("matplotlib", "autoreload"):
            shell.register_magic_function(lambda line: None, "line", name)
        shell.register_magic_function(
            _brief(shell.find_line_magic("timeit")), "line_cell", "timeit"
        )
        shell.extension_manager.loaded.add("autoreload")
        shell.push({"exit": sys.exit, "quit": sys.exit}, interactive=False)
        builtins.input = _no_keyboard
        restore_old_names()
        shell.execute(_LOAD_LIBRARIES, text=0, pictures=0)
        return shell  # type: ignore[no-any-return]

    def execute(self, source: str, text: int, pictures: int) -> tuple[Any, BaseException | None]:
        """Run a cell, keeping so many characters and pictures. Returns its value and its error."""
        self.outputs, self.text_left, self.pictures_left = [], text, pictures
        sys.stdout = sys.stderr = _Printed(self)  # Afresh, whatever the last cell did to them.
        process = os.getpid()
        result = self.run_cell(source)  # type: ignore[no-untyped-call]
        if os.getpid() != process:
            os._exit(0)  # The cell forked, and only one of us may answer.
        if "matplotlib.pyplot" in sys.modules:
            with suppress(Exception):
                sys.modules["matplotlib.pyplot"].show()
        self.text_left = self.pictures_left = 0
        error = result.error_before_exec
        return result.result, result.error_in_exec if error is None else error

    def find(self, target: str | int) -> Any:
        if isinstance(target, int):
            return self.callables[target]
        if target not in self.user_ns:
            raise NameError(f"name {target!r} is not defined")
        return self.user_ns[target]

    def add_text(self, text: str) -> None:
        if self.text_left <= 0:
            return
        kept, self.text_left = text[: self.text_left], self.text_left - len(text)
        if self.text_left <= 0:
            kept += "\n(The rest of this output is left out.)\n"
        if self.outputs and self.outputs[-1][0] == "text":
            self.outputs[-1][1] += kept
        else:
            self.outputs.append(["text", kept])

    def add_picture(self, png_base64: str) -> None:
        self.pictures_left -= 1
        self.outputs.append(["png", png_base64])

    def add_display(self, data: dict[str, Any]) -> None:
        if isinstance(data.get("image/png"), str) and self.pictures_left > 0:
            self.add_picture(data["image/png"])
        else:
            self.add_text(f"{data.get('text/plain', '')}\n")

    def system(self, cmd: str) -> None:
        if _INSTALLS.search(cmd):
            print(_NOT_INSTALLED)
        else:
            print(self.getoutput(cmd, split=False))  # type: ignore[no-untyped-call]

    def should_run_async(self, raw_cell: str, **transformed: Any) -> bool:
        """IPython compiles each cell once more to find out."""
        could_be = "await" in raw_cell or "async" in raw_cell
        return could_be and super().should_run_async(raw_cell, **transformed)

    def _tee(self, channel: str) -> Any:
        """IPython would keep a copy of all that is printed, slowly and without limit."""
        return nullcontext()

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Errors are reported from the cell's result, which silencing this cannot change."""

    showsyntaxerror = showindentationerror = showtraceback
