"""Typing an answer on a terminal. prompt_toolkit is slow to import, so it is kept in here."""

import asyncio

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import ConditionalCompleter, WordCompleter
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import ColorDepth, create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style

from duet.core.text import one_line, printable
from duet.ui.terminal.input_request import InputRequest

_WARNING = "Ctrl-C again leaves without sending this. Or go on typing.\n"
_STYLE = {"prompt": "ansicyan", "hint": "dim", "warning": "ansiyellow"}


class LineEditor:
    def __init__(self, coloured: bool) -> None:
        self.draft = ""
        self._prompt = InputRequest("")
        self._warned = False
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # Not needed here, and some terminals never answer.
        self._session: PromptSession[str] = PromptSession(
            multiline=True,
            prompt_continuation="  ",
            key_bindings=self._keys(),
            complete_while_typing=Condition(lambda: self.draft.startswith("/")),
            reserve_space_for_menu=7,
            erase_when_done=True,
            style=Style.from_dict(_STYLE if coloured else {}),
            color_depth=None if coloured else ColorDepth.MONOCHROME,
            output=output,
        )
        self._session.default_buffer.on_text_changed += self._changed

    def read(self, arrow: str, prompt: InputRequest) -> str:
        def message() -> StyleAndTextTuples:
            return [("class:warning", _WARNING if self._warned else ""), ("class:prompt", arrow)]

        def once_drawn() -> None:
            # Work begun any sooner would slow the first drawing of the prompt.
            asyncio.get_running_loop().call_soon(prompt.on_change, self.draft)

        self._prompt, self._warned, self.draft = prompt, False, printable(prompt.draft)
        about = {name: one_line(words) for name, words in prompt.commands.items()}
        commands = WordCompleter(list(about), ignore_case=True, meta_dict=about, sentence=True)
        buffer = self._session.default_buffer
        after_slash = Condition(lambda: buffer.document.text_before_cursor.startswith("/"))
        return self._session.prompt(
            message,
            default=self.draft,
            completer=ConditionalCompleter(commands, after_slash),
            placeholder=[("class:hint", one_line(f"{prompt.reminder} Enter: {prompt.default}"))],
            handle_sigint=False,
            pre_run=once_drawn,
        )

    def _changed(self, buffer: Buffer) -> None:
        self.draft, self._warned = buffer.text, False
        self._prompt.on_change(buffer.text)

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("enter", filter=~is_searching)
        def send(event: KeyPressEvent) -> None:
            event.current_buffer.validate_and_handle()

        @keys.add("escape", "enter")
        def new_line(event: KeyPressEvent) -> None:
            event.current_buffer.insert_text("\n")

        @keys.add("c-c", filter=~is_searching)
        def interrupt(event: KeyPressEvent) -> None:
            if self._warned or not self.draft.strip():
                event.app.exit(exception=KeyboardInterrupt)
            self._warned = True

        return keys
