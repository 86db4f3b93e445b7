"""The script and its packages as they are at a git revision. The working tree and its index are only read."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from gfnprof_script.imports import spec_from_later_finders
from gfnprof_script.own_code import OwnCode


class RevisionError(Exception):
    pass


def git(folder: Path, *words: str | Path) -> str:
    # Inside a git hook, these would aim the checkout at the user's own index.
    hidden = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
    environment = {key: value for key, value in os.environ.items() if key not in hidden}
    result = subprocess.run(["git", "-C", folder, *words], env=environment, capture_output=True, check=False)
    if result.returncode != 0:
        raise RevisionError(f"git {words[0]} failed: {os.fsdecode(result.stderr).strip()}")
    return os.fsdecode(result.stdout)


class Revision:
    """Lies in the temporary folder, which is this process's own and is removed after it."""

    def __init__(self, commit: str, inside: Path) -> None:
        self.commit = commit
        self._tree = Path(git(inside, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
        self._copy = Path(tempfile.mkdtemp()).resolve() / self._tree.relative_to("/")
        self._is_library = OwnCode(inside).is_library
        git(self._tree, "clone", "--quiet", "--shared", "--no-checkout", self._tree, self._copy)
        git(self._copy, "checkout", "--quiet", "--detach", commit)
        self._link_what_git_lacks()
        self._link_surroundings()

    def _link_surroundings(self) -> None:
        """Links what lies beside the repository and beside each folder above it, so that `../data` is found."""
        for today, old in zip(self._tree.parents, self._copy.parents):
            with contextlib.suppress(PermissionError):
                for entry in today.iterdir():
                    if not os.path.lexists(old / entry.name):
                        (old / entry.name).symlink_to(entry)

    def _link_what_git_lacks(self) -> None:
        """Links untracked and ignored files, such as data, and the submodules."""
        names = git(self._tree, "ls-files", "-z", "--others", "--directory").split("\0")
        entries = git(self._tree, "ls-files", "-z", "--stage").split("\0")
        names += [entry.partition("\t")[2] for entry in entries if entry.startswith("160000 ")]
        for name in filter(None, names):
            link = self._copy / name
            if link.is_dir() and not link.is_symlink() and not any(link.iterdir()):
                link.rmdir()
            if link.name != "__pycache__" and not os.path.lexists(link):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(self._tree / name)

    def at_revision(self, path: Path) -> Path | None:
        """Gives the revision's own file or folder for one of the working tree, if it has one."""
        today = path.resolve()
        if not today.is_relative_to(self._tree) or self._is_library(today):
            return None
        old = self._copy / today.relative_to(self._tree)
        return old if old.exists() and old.resolve().is_relative_to(self._copy) else None

    def script(self, file: Path) -> Path:
        """An untracked script stays today's, and still gets the revision's packages."""
        if not (self._copy / file.resolve().relative_to(self._tree)).exists():
            raise RevisionError(f"the revision {self.commit} has no {file.resolve().relative_to(self._tree)}")
        return self.at_revision(file) or file

    def working_folder(self, folder: Path) -> Path:
        return self.at_revision(folder) or folder

    def in_working_tree(self, path: Path) -> Path:
        return self._tree / path.relative_to(self._copy) if path.is_relative_to(self._copy) else path

    def redirect_imports(self) -> None:
        """An editable install, or PYTHONPATH, would give the old script today's package."""
        sys.path[:] = [str(self.at_revision(Path(entry)) or entry) for entry in sys.path]
        if entries := os.environ.get("PYTHONPATH"):
            moved = (str(self.at_revision(Path(entry)) or entry) for entry in entries.split(os.pathsep))
            os.environ["PYTHONPATH"] = os.pathsep.join(moved)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None) -> ModuleSpec | None:
        spec = spec_from_later_finders(self, name, path)
        old = self.at_revision(Path(spec.origin)) if spec is not None and spec.has_location and spec.origin else None
        if spec is None or old is None:
            return spec
        is_package = spec.submodule_search_locations is not None
        if path is None:  # A worker that is spawned inherits only the search path.
            sys.path.append(str(old.parents[is_package]))
        locations = [str(old.parent)] if is_package else None
        return importlib.util.spec_from_file_location(name, old, submodule_search_locations=locations)

    def check_imports(self, own: OwnCode) -> list[str]:
        """Raises if a tracked module came from the working tree, and names the untracked ones that did."""
        untracked = set()
        for file in own.imported_files():
            path = Path(file).resolve()
            if not path.is_relative_to(self._tree):
                continue
            if (self._copy / path.relative_to(self._tree)).resolve() != path:
                raise RevisionError(f"the script loaded today's {own.name_of(file)}, and not that of {self.commit}")
            untracked.add(own.name_of(file))
        return sorted(untracked)
