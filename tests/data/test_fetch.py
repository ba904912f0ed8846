"""The real kagglehub against a stand-in for Kaggle, on the one port that its test mode uses."""

import hashlib
import io
import json
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from made_up import make_frame

from heartbook import HeartbookError, Settings
from heartbook.cli import main
from heartbook.data import fetch
from heartbook.settings import Source

BODY = make_frame(80).to_csv(index=False).encode()
HANDLE = "owner/table/versions/3"
SOURCE = Source(file="data/t.csv", kaggle=HANDLE, sha256=hashlib.sha256(BODY).hexdigest())


class Kaggle(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        mood = self.server.mood
        if mood == "hanging":
            self.server.released.wait(60)
            return
        body = BODY.replace(b"gold", b"lead") if mood == "altered" else BODY
        if mood == "zipping":
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                archive.writestr("my table.csv", BODY)
            body = packed.getvalue()
        body = body * 20 if mood == "slow" else body
        self.send_response({"failing": 500, "forbidden": 403}.get(mood, 200))
        self.send_header("Content-Type", "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        for start in range(0, 100 if mood == "cut short" else len(body), 100):
            self.wfile.write(body[start : start + 100])
            time.sleep(3 * 100 / len(body) if mood == "slow" else 0)

    def log_message(self, *args):
        pass


@pytest.fixture
def kaggle(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("KAGGLE_API_ENVIRONMENT", "TEST")
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    server = ThreadingHTTPServer(("127.0.0.1", 7777), Kaggle)
    server.mood, server.asked, server.released = "well", [], threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def test_a_missing_file_is_fetched_once_and_quietly(kaggle, tmp_path, capfd):
    assert fetch.locate(SOURCE, tmp_path).read_bytes() == BODY
    assert (kaggle.asked[-1]["fileName"], kaggle.asked[-1]["datasetVersionNumber"]) == ("t.csv", 3)
    kaggle.asked.clear()
    fetch.locate(SOURCE, tmp_path)
    assert kaggle.asked == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("mood", "cause"),
    [
        ("failing", "Internal Server Error"),
        ("forbidden", "make sure you are authenticated"),
        ("altered", "SHA-256"),
        ("cut short", ""),
        ("hanging", "nothing arrived"),
    ],
)
def test_a_bad_download_damages_nothing(kaggle, tmp_path, monkeypatch, mood, cause):
    kaggle.mood = mood
    if mood == "hanging":
        monkeypatch.setattr(fetch, "STALL_SECONDS", 1)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "mine.csv").write_text("mine")
    with pytest.raises(
        HeartbookError, match=f"Could not fetch t.csv .*{cause}.*save it as data/t.csv"
    ):
        fetch.locate(SOURCE, tmp_path)
    assert [it.name for it in (tmp_path / "data").iterdir()] == ["mine.csv"]


def test_a_file_that_kagglehub_leaves_zipped_is_unpacked(kaggle, tmp_path):
    kaggle.mood = "zipping"
    source = SOURCE.model_copy(update={"file": "data/my table.csv"})
    assert fetch.locate(source, tmp_path).read_bytes() == BODY


def test_a_slow_line_is_not_taken_for_a_dead_one(kaggle, tmp_path, monkeypatch):
    kaggle.mood = "slow"
    monkeypatch.setattr(fetch, "STALL_SECONDS", 1)
    source = SOURCE.model_copy(update={"sha256": None})
    assert fetch.locate(source, tmp_path).read_bytes() == BODY * 20


def test_a_pinned_file_that_differs_is_refused_and_kept(kaggle, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / SOURCE.file).write_text("edited")
    with pytest.raises(HeartbookError, match="does not have the SHA-256"):
        fetch.locate(SOURCE, tmp_path)
    assert ((tmp_path / SOURCE.file).read_text(), kaggle.asked) == ("edited", [])


def test_new_pins_what_it_fetched(kaggle, tmp_path):
    assert (
        main(["new", str(tmp_path), "--kaggle", HANDLE, "--data", "t.csv", "--target", "left"]) == 0
    )
    source = Settings.read(tmp_path / "study.yml").data
    assert (source.kaggle, source.sha256) == (HANDLE, SOURCE.sha256)
