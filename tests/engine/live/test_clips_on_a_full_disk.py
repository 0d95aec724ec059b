from functools import partial

from engine.live import clip_writer
from engine.live.clip_writer import ClipWriter
from engine.live.clips import write_rows
from engine.live.updates import Excerpt


def save(writer, path, text):
    writer.save(path, partial(write_rows, Excerpt(text, 1)), len(text))


def test_a_clip_waits_in_memory_until_there_is_room(disk):
    writer = ClipWriter((told := []).append)
    disk.fill()
    save(writer, path := disk.folder / "clip.csv", b"begun")
    save(writer, path, b"finished")
    assert (path.exists(), "kept in memory" in told[-1], writer.claim_retry()) == (False, True, True)
    (disk.folder / "filler").unlink()
    writer.retry()
    assert (path.read_bytes(), told[-1], writer.claim_retry()) == (b"finished", None, False)


def test_the_oldest_clips_give_way_when_too_many_wait(disk, monkeypatch):
    monkeypatch.setattr(clip_writer, "MOST_WAITING_BYTES", 10)
    writer = ClipWriter(lambda _: None)
    disk.fill()
    for name in "abc":
        save(writer, disk.folder / name, b"12345")
    (disk.folder / "filler").unlink()
    writer.retry()
    assert sorted(path.name for path in disk.folder.iterdir()) == ["b", "c"]
