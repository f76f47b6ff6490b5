import errno

import pytest

from robot_gb import InputError
from robot_gb.base.errors import StorageError
from robot_gb.files.output import new_file


def write(path, text="new", force=False, then=lambda: None):
    with new_file(path, force) as draft:
        draft.write_text(text)
        then()


def test_only_force_replaces_a_file(tmp_path):
    path = tmp_path / "new" / "a.csv"
    write(path, "old")
    with pytest.raises(InputError, match="--force"):
        write(path)
    assert path.read_text() == "old"
    path.chmod(0o600)
    write(path, force=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("failure", "reported"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), StorageError)],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure, reported):
    def fail():
        raise failure

    write(path := tmp_path / "a.csv", "old")
    with pytest.raises(reported):
        write(path, force=True, then=fail)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(InputError, match="exists"):
        write(path, then=lambda: path.write_text("theirs"))
    assert path.read_text() == "theirs"


@pytest.mark.parametrize("name", ["route.csv", "run.json", "record.bin", "world.npz.zst", "."])
def test_force_never_touches_a_run_even_through_a_link(stored, tmp_path, name):
    folder = stored().folder
    before = {file: file.read_bytes() for file in folder.iterdir()}
    (tmp_path / "link").symlink_to(folder / name)
    for path in folder / name, tmp_path / "link":
        with pytest.raises(InputError, match="never replaced"):
            write(path, force=True)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_path_that_cannot_be_made_is_bad_input(tmp_path):
    write(tmp_path / "file")
    with pytest.raises(InputError, match="another path"):
        write(tmp_path / "file" / "a.csv")
