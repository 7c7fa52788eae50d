import hashlib
import subprocess
import sys
from pathlib import Path

from batipi.core.dvc_cache import link_to_cache

CONFIG = Path(__file__).parents[2] / ".dvc" / "config"


def test_a_file_that_was_edited_through_its_link_does_not_spoil_a_new_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "site"))
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    subprocess.run([sys.executable, "-m", "dvc", "init", "--no-scm", "--quiet"], check=True)
    settings = CONFIG.read_text().replace("[core]", "[core]\n    no_scm = true")
    (tmp_path / ".dvc" / "config").write_text(settings)
    monkeypatch.setenv("DVC_STAGE", "segments")
    digest = hashlib.md5(b"calls").hexdigest()
    audio, cached = tmp_path / "a.wav", tmp_path / ".dvc/cache/files/md5" / digest[:2] / digest[2:]

    audio.write_bytes(b"calls")
    link_to_cache(tmp_path)
    assert audio.samefile(cached)

    audio.chmod(0o644)
    audio.write_bytes(b"edits")
    audio.unlink()
    cached.chmod(0o444)
    audio.write_bytes(b"calls")
    link_to_cache(tmp_path)
    assert audio.read_bytes() == cached.read_bytes() == b"calls"
