"""One browser tab's hold on a case: what it shows, and everything that it can do."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar
from weakref import WeakSet

from lastknown import progress
from lastknown.errors import InputError
from lastknown.formats.files import Stamp, read_bytes, stamp
from lastknown.formats.yaml_document import Document, Location
from lastknown.search.case.build import CaseFile
from lastknown.search.case.edit import Check, Vet, edit, revert
from lastknown.search.case.text_edit import as_text, value_at
from lastknown.web.engine import Cancelled, EngineJob
from lastknown.web.store import Edit, files_named
from lastknown.web.view import View

T = TypeVar("T")


def in_plain_words(problem: object) -> str:
    """Without the file and line, which mean nothing to someone who filled in a form."""
    text = re.sub(r"(?m)^[^\n:]*\.ya?ml(, line \d+)?: ", "", str(problem)).replace("`", "")
    # A file's name keeps its case.
    return text[:1].upper() + text[1:] if re.match(r"[a-z]+[ :]", text) else text


class Session:
    OPEN: ClassVar[WeakSet["Session"]] = WeakSet()

    def __init__(self, path: Path) -> None:
        Session.OPEN.add(self)
        self.path, self.view = path, View(path)
        self.time: float | None = None  # on the slider, once the user has chosen one
        self.plan_from = ""  # as typed
        self.job: EngineJob | None = None
        self.history: list[tuple[str, str]] = []  # the case's text after and before each change
        self.listeners: list[Callable[[], object]] = []
        self._turn = asyncio.Lock()

    @cached_property
    def scratch(self) -> TemporaryDirectory[str]:
        """For files on their way in or out. It is inside the case's folder, like all else."""
        try:
            return TemporaryDirectory(prefix=".lastknown-", dir=self.path.parent)
        except OSError as error:
            raise InputError(f"cannot write in the case's folder: {error.strerror}") from None

    def close(self) -> None:
        self.cancel()
        if "scratch" in vars(self):
            self.scratch.cleanup()

    @classmethod
    def close_all(cls) -> None:
        for session in cls.OPEN:
            session.close()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    async def work(self, title: str, work: Callable[[], T]) -> T:
        """A `View` that comes of it is shown."""
        async with self._turn:
            self.job = EngineJob(title)
            try:
                result = await self.job.run(work)
            finally:
                self.job = None
            if isinstance(result, View):
                self._show(result)
            return result

    def _show(self, view: View) -> None:
        self.view = view
        for listener in self.listeners:
            listener()

    async def reload(self) -> None:
        try:
            await self.work("Drawing the map", lambda: View.read(self.path, self.view, self.time))
        except (Cancelled, InputError) as error:
            # The old map must not pass for the new case's.
            stamps = {path: stamp(path) for path in (self.path, *self.view.stamps)}
            problem = (
                error if isinstance(error, InputError) else InputError("Drawing was cancelled.")
            )
            self._show(View(self.path, {}, stamps, problems={"map": problem}))

    async def latest_case(self) -> CaseFile:
        """As the file now has it. A case that does not load raises its fault."""
        await self.follow_file()
        if not self.view.case:
            raise self.view.problems["map"]
        return self.view.case

    async def follow_file(self) -> None:
        """Take up what other tabs and programs have done."""
        if not self._turn.locked() and self.view.is_stale:
            await self.reload()

    async def plan(self, start: str | None = None) -> None:
        await self.follow_file()
        await self.work("Planning", lambda: self.view.planned(start) if self.view.case else None)

    async def set(self, values: dict[Location, Any], seen: Any = None) -> None:
        """`seen` is the case as the user saw it when they began."""
        await self.change(Edit(seen or self.view.data, values))

    async def add(self, key: str, entry: Any) -> None:
        await self.change(Edit(None, {(key,): entry}, appends=True))

    async def change(self, change: Edit, may_break: bool = False) -> None:
        """Refused if it spoils a part that was working, unless it `may_break` it."""
        texts = list[str]()

        def noting(document: Document) -> list[tuple[Location, Any]]:
            texts.append(document.text)
            return change(document)

        def write(check: Check, vet: Vet) -> CaseFile:
            saved = edit(self.path, noting, check, vet)
            # Evidence is never taken out of the record; it is retracted.
            self.history = [] if logs else [*self.history, (saved.document.text, texts[0])]
            self.time = None if logs else self.time  # the map moves on to new evidence
            return saved

        logs = change.appends and ("evidence",) in change.values
        await self.work("Updating the map", lambda: self._save(write, may_break, logs))

    async def undo(self) -> None:
        def write(check: Check, vet: Vet) -> CaseFile:
            if not self.history:
                raise InputError("there is nothing to undo")
            saved = revert(self.path, *self.history[-1], check, vet)
            self.history.pop()
            return saved

        await self.work("Undoing", lambda: self._save(write, True, False))

    def _save(self, write: Callable[[Check, Vet], CaseFile], may_break: bool, logs: bool) -> View:
        """The map that checks a change is the one that is then shown."""
        views, stamps, known = list[View](), dict[Path, Stamp](), self.view.problems

        def vet(document: Document) -> None:
            stamps.update({f: stamp(f) for f in files_named(document.data, self.path.parent)})

        def check(case: CaseFile) -> None:
            views.append(View.of(self.path, case, self.view, None if logs else self.time))
            for part, problem in views[0].problems.items():
                if not (may_break or "map" in known or part in known):
                    raise problem
            progress.report("Saving", 1.0)  # the last chance to cancel

        text, mark = write(check, vet).document.text, stamp(self.path)
        # Another writer may have come between the saving and the stamp.
        ours = read_bytes(self.path) == text.encode()
        return replace(views[0], stamps=stamps | {self.path: mark if ours else None})

    async def revise(self, location: Location, entry: dict[str, Any], seen: Any) -> None:
        """Write the keys of an entry that differ from what the user saw."""
        old = value_at(seen, location)
        old = old if isinstance(old, dict) else {}
        values = {(*location, k): v for k, v in entry.items() if as_text(v) != as_text(old.get(k))}
        if values:
            await self.set(values, seen)
