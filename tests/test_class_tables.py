import numpy as np
import pytest
from helpers import save_pictures
from PIL import Image

from vidseg_cli.errors import InputError
from vidseg_cli.media.classes import BUILT_IN, load_table
from vidseg_cli.media.masks import open_masks


def table_from(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_table(str(tmp_path / name))


def decoded(tmp_path, picture, table, suffix=".png"):
    source, _ = open_masks(save_pictures(tmp_path / "masks", [picture], suffix), table)
    return next(iter(source)).load().tolist()


def paletted(indices, colours):
    picture = Image.fromarray(np.array(indices, np.uint8))
    picture.putpalette([level for colour in colours for level in colour])
    return picture


def test_built_in_tables():
    sizes = {name: len(load_table(name).classes) for name in BUILT_IN}
    assert sizes == {
        "binary": 2,
        "camvid11": 11,
        "camvid11-merged": 11,
        "camvid32": 31,
        "cityscapes19": 19,
        "cityscapes19-ids": 19,
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "name,r,g,b\nblue sky,1,2,3\nroad,4,5,6\n"),
        ("t.csv", "blue sky, 1, 2, 3\nroad, 4, 5, 6"),
        ("t.csv", '\ufeffName;R;G;B\r\n"blue sky";1;2;3\r\n;;;\r\nroad;4;5;6\r\n'),
        ("t.csv", "My classes,,,\n\nr,g,b,name\n1,2,3,blue sky\n4.0,5.0,6.0,road\n"),
        ("t.tsv", "name\tred\tgreen\tblue\tnotes\nblue sky\t1\t2\t3\tup\nroad\t4\t5\t6\t\n"),
        ("label_colors.txt", "1 2 3\t\tblue sky\r\n0 0 0\tVoid\r\n4 5 6\troad"),
        (
            "t.yaml",
            "classes:\n- {name: blue sky, colour: [1, 2, 3]}\n- {name: road, colour: '#040506'}",
        ),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    table = table_from(tmp_path, name, content)
    found = [(each.name, each.values, each.colours) for each in table.classes]
    assert found == [("blue sky", (0,), ((1, 2, 3),)), ("road", (1,), ((4, 5, 6),))]


def test_short_yaml_keeps_names_as_text(tmp_path):
    table = table_from(tmp_path, "t.yaml", "classes: [no, 007, on]")
    assert table.names == ["no", "007", "on"]
    assert decoded(tmp_path, [[0, 2, 255]], table) == [[0, 2, 255]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.yaml", "classes: [a, a]", "'a' is used by more than one"),
        ("t.yaml", "classes: []", "at least 1"),
        ("t.yaml", "clases: [a]", "classes"),
        ("t.yaml", "classes: [a]\nclasses: [b]", "line 2: 'classes' is given twice"),
        ("t.yaml", "classes: [{name: a, value: 1}, b]", "value 1"),
        ("t.csv", "a,1,2,3\nb,1,2,300", "line 2"),
        ("t.csv", "a,1,2,3\nb,1,2,3", "colour"),
        ("t.csv", "stra\xdfe,1,2,3".encode("cp1252"), "UTF-8"),
    ],
)
def test_faulty_tables_are_named_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        table_from(tmp_path, name, content)


SKY, ROAD, LANE, CHILD = (128, 128, 128), (128, 64, 128), (128, 0, 192), (192, 128, 64)
VOC_PALETTE = [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0)] + [(n, 1, 1) for n in range(8)]


@pytest.mark.parametrize(
    "picture",
    [
        [[0, 3, 3, 11]],
        [[0, 3, 3, 255]],
        [[SKY, ROAD, LANE, CHILD]],
        [[(*SKY, 255), (*ROAD, 255), (*LANE, 255), (0, 0, 0, 255)]],
        [[(0, 0, 0), (3, 3, 3), (3, 3, 3), (11, 11, 11)]],
        Image.fromarray(np.array([[0, 3, 3, 11]], np.uint16)),
        paletted([[0, 3, 3, 11]], VOC_PALETTE),
        paletted([[2, 0, 1, 3]], [ROAD, LANE, SKY, CHILD]),
        paletted([[0, 1, 1, 2]], [(0, 0, 0), (3, 3, 3), (11, 11, 11)]),
    ],
)
def test_one_mask_in_every_form(tmp_path, picture):
    assert decoded(tmp_path, picture, load_table("camvid11")) == [[0, 3, 3, 255]]


def test_merged_and_remapped_tables(tmp_path):
    assert decoded(tmp_path, [[CHILD]], load_table("camvid11-merged")) == [[9]]
    assert decoded(tmp_path, [[7, 26, 3]], load_table("cityscapes19-ids")) == [[0, 13, 255]]


@pytest.mark.parametrize(
    "picture",
    [
        [[0, 0, 1, 1]],
        [[0, 0, 255, 255]],
        [[0, 90, 170, 255]],
        Image.fromarray(np.array([[0, 0, 1, 1]], bool)),
        paletted([[0, 0, 1, 1]], VOC_PALETTE),
        paletted([[1, 1, 0, 0]], [(255, 255, 255), (0, 0, 0)]),
    ],
)
def test_binary_masks_keep_their_foreground(tmp_path, picture):
    assert decoded(tmp_path, picture, load_table("binary")) == [[0, 0, 1, 1]]


def test_a_few_stray_pixels_are_void_and_many_are_an_error(tmp_path):
    mask = np.zeros((20, 20))
    mask[0, :2] = 77
    assert decoded(tmp_path, mask, load_table("camvid11"))[0][:3] == [255, 255, 0]
    mask[:5] = 77
    for name in ("camvid11", "binary"):
        with pytest.raises(InputError, match=f"000000.png: 25% .* 77.* '{name}'"):
            decoded(tmp_path, mask, load_table(name))


def test_jpeg_masks_are_refused(tmp_path):
    with pytest.raises(InputError, match="JPEG"):
        decoded(tmp_path, np.zeros((8, 8)), load_table("camvid11"), ".jpg")


def test_a_column_of_remarks_is_no_part_of_a_name(tmp_path):
    (file := tmp_path / "label_colors.txt").write_text("1 2 3\tOpen sky\tblue\n4 5 6\tRoad\n")
    assert load_table(str(file)).names == ["Open sky", "Road"]


def test_a_foreign_palette_padded_with_black_is_read_by_index(tmp_path):
    picture = Image.fromarray(indices := np.uint8([[0, 1, 2], [3, 4, 10]]))
    picture.putpalette([*range(1, 34), *[0] * 735])
    source, _ = open_masks(save_pictures(tmp_path / "masks", [picture]), load_table("camvid11"))
    np.testing.assert_array_equal(next(iter(source)).load(), indices)
