"""Tell whose a photo is from its keywords, its folders and its file name. Where these could mean
two things, the photo is left out: a wrong guess would pool several animals under one name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from edge.catalogue.details import YEAR
from edge.catalogue.entries import NOT_TAKEN, PASSED_OVER, Entry, Hints, Reading
from edge.catalogue.tagged import names_in_keywords
from edge.catalogue.words import (
    DAY,
    could_be_a_name,
    day_in,
    is_from_a_camera,
    is_no_name,
    is_numbered,
    view_named,
)
from edge.errors import EdgeError
from edge.media.keywords import read_keywords
from edge.parsing.documents import check
from edge.progress import tracked
from edge.text import name_key

_FIELDS = ("individual", "view", "date", "place")
_COUNTER = re.compile(r"(.*\d)[ _-]\d+|(.{3,}?)[ _-]\d")


class _UnclearError(Exception):
    """Why a photo's place does not tell whose it is."""


def read_photos(
    root: Path, paths: Sequence[Path], hints: Hints, known: Collection[str], reading: Reading
) -> None:
    """`known` has the `name_key` of each name in the catalogue, or in the lab's table."""
    places = _Places(root, paths, known)
    pattern = _pattern(hints.layout) if hints.layout else None
    keywords = {path: [] if pattern else read_keywords(path) for path in tracked(paths, "Reading")}
    tagged = names_in_keywords(keywords, hints.keyword, known, places.gives_a_name)
    # Tagged photos in folders of other names show that the folders are stations, say.
    by_tags = hints.keyword or any(places.differs(path, names) for path, names in tagged.items())
    for path in paths:
        facts = _facts_in(path.relative_to(root), [keyword[-1] for keyword in keywords[path]])
        try:
            if pattern:
                facts |= _facts_by(pattern, path.relative_to(root))
                names = [str(facts.pop("individual"))]
            elif names := tagged.get(path, []):
                places.require_agreement(path, names)
            elif by_tags and (hints.keyword or not places.surely_names(path)):
                raise _UnclearError("no keyword names its individual, as others' do")
            else:
                names = [places.name_of(path)]
            for name in names:
                if is_no_name(name) and name_key(name) not in known:
                    reading.note("file", path, PASSED_OVER, f"'{name}' is no name")
                else:
                    entry = {"individual": name, "file": path} | facts
                    reading.entries.append(check(entry, Entry, "its name"))
        except (_UnclearError, EdgeError) as error:
            reading.note("file", path, NOT_TAKEN, error)


class _Places:
    def __init__(self, root: Path, paths: Sequence[Path], known: Collection[str]) -> None:
        self._root, self._known = root, known
        self._has_folders = any(map(self._folders, paths))
        # By folder, the names that its files' names give, as Phs001_R_2015 and Lumi_left do.
        self._in_folder: dict[str, set[str]] = {}
        for path in paths:
            names = self._in_folder.setdefault("/".join(self._folders(path)), set())
            name, has_view_or_date = _name_in(path.stem)
            if has_view_or_date and _looks_like_a_name(name):
                names.add(name_key(name))
        counters = (_COUNTER.fullmatch(_name_in(path.stem)[0]) for path in paths)
        self._counted = Counter(name_key(match[2]) for match in counters if match and match[2])

    def name_of(self, path: Path) -> str:
        folders = self._folders(path)
        if not folders:
            return self._from_file_name(path)
        if unnamed := next(filter(is_no_name, folders[1:]), None):
            # In Lumi/unknown it is the view that is unknown, and in Kolovesi/unknown the seal.
            is_a_seal = self._is_sure(folders[0]) or folders[0] in self._in_folder
            folders = folders[:1] if is_a_seal else [unnamed]
        sure = list(filter(self._is_sure, folders))
        if len(set(map(name_key, sure or folders))) > 1:
            levels = ["*"] * len(path.relative_to(self._root).parent.parts)
            levels[path.relative_to(self._root).parts.index(folders[-1])] = "{individual}"
            raise _UnclearError(
                f"the individual could be {' or '.join(folders)}. Say which, as in --layout"
                f" '{'/'.join(levels)}' or --layout '{{individual}}'"
            )
        name = (sure or folders)[0]
        in_files = self._in_folder.get("/".join(folders), set())
        others = in_files - {name_key(name)}
        if others != in_files and name_key(other := _name_in(path.stem)[0]) in others:
            raise _UnclearError(f"its folder says {name}, but its file name says {other}")
        if others == in_files and len(others) > 1 and not (sure or is_no_name(name)):
            raise _UnclearError(
                f"its folder says {name}, but its files are named after several individuals."
                " Say which holds, as in --layout '*/{individual}_*' or --layout '{individual}'"
            )
        return name

    def gives_a_name(self, path: Path) -> bool:
        return bool(self._folders(path)) or not is_from_a_camera(path.stem)

    def surely_names(self, path: Path) -> bool:
        return any(map(self._is_sure, self._folders(path) or _name_in(path.stem)[:1]))

    def differs(self, path: Path, names: list[str]) -> bool:
        said = [*self._folders(path), _name_in(path.stem)[0]]
        return set(map(name_key, said)).isdisjoint(map(name_key, names))

    def require_agreement(self, path: Path, names: list[str]) -> None:
        """A folder such as Cam001 may be a station, so only the same series can contradict."""
        series = {re.sub(r"\d", "", name_key(name)) for name in names if is_numbered(name)}
        for folder in filter(is_numbered, self._folders(path)):
            if re.sub(r"\d", "", name_key(folder)) in series and self.differs(path, names):
                raise _UnclearError(f"its folder says {folder}, but its keywords say {names[0]}")

    def _is_sure(self, name: str) -> bool:
        return name_key(name) in self._known or is_numbered(name)

    def _folders(self, path: Path) -> list[str]:
        """Those that could be a name. Below a year, a small number is a month or a day."""
        folders, dated = [], False
        for folder in path.relative_to(self._root).parent.parts:
            if dated and re.fullmatch(r"[0-3]\d", folder):
                continue
            dated = bool(YEAR.fullmatch(folder))
            folders += (
                [folder] if could_be_a_name(folder) or name_key(folder) in self._known else []
            )
        return folders

    def _from_file_name(self, path: Path) -> str:
        name, more = _name_in(path.stem)
        if name_key(name) not in self._known and (counter := _COUNTER.fullmatch(name)):
            # Lumi_1 beside Usva_1 is a photo's number. PH_1 beside PH_2 alone is a seal's.
            stem = counter[1] or counter[2]
            if self._is_sure(stem) or (counter[2] and len(self._counted) > 1):
                name, more = stem, True
        if name_key(name) in self._known:
            return name
        stray = self._has_folders and not (more or is_numbered(name))
        if stray or not could_be_a_name(name) or (is_from_a_camera(name) and not more):
            raise _UnclearError(
                "neither a folder, its file name nor a keyword names an individual. If a folder"
                " that looks like a year or a view does, give --layout '{individual}'"
            )
        if is_from_a_camera(name) and not re.fullmatch(r"\d{1,3}", name):
            raise _UnclearError("its file name is a camera's, and names no individual")
        return name


def _looks_like_a_name(text: str) -> bool:
    """Four digits are more likely a camera's counter."""
    if is_numbered(text):
        return not re.search(r"\d{4}", text)
    return len(text) > 2 and text.isalpha() and text.istitle() and could_be_a_name(text)


def _name_in(stem: str) -> tuple[str, bool]:
    """The name at the start of a file name, and whether a view or a date goes with it."""
    marked = DAY.sub("\0", re.sub(r"\s*\(\d+\)$", "", stem))
    for word in re.finditer(r"(?<![^\W_])[^\W_]+", marked):
        # The L of L-014 is part of a name.
        if YEAR.fullmatch(word[0]) or (view_named(word[0]) and (word.start() or len(word[0]) > 1)):
            marked = marked[: word.start()] + "\0" * len(word[0]) + marked[word.end() :]
    parts = (part.strip(" _-.,") for part in marked.split("\0"))
    return next(filter(None, parts), ""), "\0" in marked


def _facts_in(path: Path, keywords: list[str]) -> dict[str, object]:
    """A view, and a day or a year."""
    words = re.split(r"[\W\d_]+", path.stem)
    words = [word for place, word in enumerate(words) if place or len(word) > 1]
    facts: dict[str, object] = {}
    for said in (words, path.parent.parts, keywords):
        if len(views := set(map(view_named, said)) - {None}) == 1:
            facts["view"] = views.pop()
    for part in (*path.parent.parts, path.stem):
        if day := day_in(part):
            facts["date"] = day
        elif not is_from_a_camera(part) or YEAR.fullmatch(part):
            for year in filter(YEAR.fullmatch, re.split(r"[\W_]+", part)):
                facts["year"] = year
    return facts


def _pattern(layout: str) -> re.Pattern[str]:
    parts = re.split(
        r"(\{\w*\}|\*)", re.sub(r"\.\w{3,4}$", "", layout.replace("\\", "/").strip("/"))
    )
    fields = [part[1:-1] for part in parts[1::2] if part != "*"]
    if "individual" not in fields or len({*fields} & {*_FIELDS}) < len(fields) or len(parts) > 17:
        raise EdgeError(
            f"the layout '{layout}' cannot be used. It needs {{individual}}, and may have {{view}},"
            " {date} and {place} once each, and a few *, as in '{place}/{individual}'"
        )
    gaps = {"*": "[^/]*?"} | {f"{{{name}}}": f"(?P<{name}>[^/]+?)" for name in _FIELDS}
    return re.compile("".join(gaps.get(part) or re.escape(part) for part in parts) + "(/.*)?", re.I)


def _facts_by(pattern: re.Pattern[str], path: Path) -> dict[str, object]:
    match = pattern.fullmatch(path.with_suffix("").as_posix())
    if not match:
        raise _UnclearError("its path does not fit the layout")
    facts: dict[str, object] = dict(match.groupdict())
    if YEAR.fullmatch(str(facts.get("date"))):
        facts["year"] = facts.pop("date")
    return facts
