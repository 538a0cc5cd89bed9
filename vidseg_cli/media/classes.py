"""Class tables: the classes, their colours, and the mask values and colours that stand for them."""

import colorsys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from PIL import ImageColor
from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from vidseg_cli.arrays import VOID
from vidseg_cli.errors import InputError
from vidseg_cli.limits import MAX_CLASSES
from vidseg_cli.media.colour_lists import table_from_rows
from vidseg_cli.media.text import first_problem, parse_yaml, read_text
from vidseg_cli.section import Section

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("tables").iterdir())}

Byte = Annotated[int, Field(ge=0, le=255)]
Colour = Annotated[
    tuple[Byte, Byte, Byte],
    BeforeValidator(lambda given: ImageColor.getrgb(given) if isinstance(given, str) else given),
]


class Codes(Section):
    """What stands for one class, or for void, in a mask."""

    values: tuple[Annotated[int, Field(ge=0, le=65535)], ...] = ()
    colours: tuple[Colour, ...] = ()


class SemanticClass(Codes):
    """Its first value and its first colour are the ones written."""

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class ClassTable(Section):
    name: str
    classes: tuple[SemanticClass, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    void: Codes
    soft_edges: bool = False
    """Two classes only: a mask brighter than half of its range is the second class."""

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.classes]

    @property
    def palette(self) -> bytes:
        """256 RGB triples. Void, and every unused index, has void's colour."""
        void = self.void.colours[0] if self.void.colours else (0, 0, 0)
        colours = [each.colours[0] for each in self.classes] + [void] * (256 - len(self.classes))
        return bytes(level for colour in colours for level in colour)

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        everything = (*self.classes, self.void)
        _refuse_repeats("name", self.names)
        _refuse_repeats("value", (value for each in everything for value in set(each.values)))
        _refuse_repeats("colour", (colour for each in everything for colour in set(each.colours)))
        if not all(each.values and each.colours for each in self.classes):
            raise ValueError("every class needs a value and a colour")
        if self.soft_edges and len(self.classes) != 2:
            raise ValueError("soft_edges needs exactly two classes")
        return self


class _TypedClass(SemanticClass):
    """A class as people write it, with anything but the name left out."""

    colour: Colour | None = None
    value: Annotated[int, Field(ge=0, le=65535)] | None = None


class _TypedTable(Section):
    classes: list[
        Annotated[_TypedClass, BeforeValidator(lambda c: {"name": c} if isinstance(c, str) else c)]
    ] = Field(min_length=1, max_length=MAX_CLASSES)
    void: Codes | None = None
    soft_edges: bool = False

    def completed(self, name: str) -> ClassTable:
        classes = [
            SemanticClass(
                name=typed.name,
                values=_first_and_rest(typed.value, typed.values) or (index,),
                colours=_first_and_rest(typed.colour, typed.colours) or (_stock_colour(index),),
            )
            for index, typed in enumerate(self.classes)
        ]
        void = self.void or Codes()
        if not any(VOID in each.values for each in classes) and not self.soft_edges:
            void = Codes(values=tuple(dict.fromkeys((*void.values, VOID))), colours=void.colours)
        return ClassTable(name=name, classes=tuple(classes), void=void, soft_edges=self.soft_edges)


def load_table(name: str) -> ClassTable:
    """A built-in table by name, or else a YAML, CSV or `label_colors.txt` file."""
    path = BUILT_IN.get(name, Path(name))
    if not path.exists():
        raise InputError(
            f"{name}: no such file, nor a built-in class table ({', '.join(BUILT_IN)})"
        )
    text = read_text(path)
    is_yaml = path.suffix.lower() in (".yaml", ".yml", ".json")
    try:
        typed = parse_yaml(text, path) if is_yaml else table_from_rows(text, path)
        return _TypedTable.model_validate(typed).completed(path.stem)
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from error


def numbered_table(count: int) -> ClassTable:
    """For scores whose classes nobody named."""
    names = [f"class {index}" for index in range(count)]
    return _TypedTable.model_validate({"classes": names}).completed("numbered")


def is_numbering_of(stored: ClassTable, table: ClassTable) -> bool:
    """Whether `stored` only numbers as many classes as `table` names."""
    return stored == numbered_table(len(table.classes))


def _first_and_rest(first: Any, rest: tuple[Any, ...]) -> tuple[Any, ...]:
    return rest if first is None else (first, *rest)


def _stock_colour(index: int) -> tuple[int, int, int]:
    """Hues a golden angle apart, so that any run of classes can be told apart."""
    shade = colorsys.hsv_to_rgb(
        (0.58 + index * 0.381966) % 1, 0.75 - index % 2 * 0.25, 0.95 - index % 3 * 0.2
    )
    red, green, blue = (round(255 * level) for level in shade)
    return red, green, blue


def _refuse_repeats(kind: str, items: Iterable[object]) -> None:
    for item, count in Counter(items).items():
        if count > 1:
            raise ValueError(f"the {kind} {item!r} is used by more than one class")
