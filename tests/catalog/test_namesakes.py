import unicodedata

from hydrobeam.catalog.finder import AudioFinder
from hydrobeam.storage import FileEntry


def test_work_grows_in_step_with_the_sites_that_share_a_name(monkeypatch):
    normalize, folded = unicodedata.normalize, []
    monkeypatch.setattr(unicodedata, "normalize", lambda *arguments: folded.append(None) or normalize(*arguments))

    def work(sites):
        folded.clear()
        names = [f"s{site}/Data/0600.wav" for site in range(sites)]
        finder = AudioFinder("/audio", deep=True, files=[FileEntry(f"/audio/{name}", 1) for name in names])
        assert [file.name for file in finder.locate("/tables", [f"E:/2021/{name}" for name in names]).values()] == names
        assert [finder.pair(f"/tables/s{site}/0600.txt").name for site in range(sites)] == names
        return len(folded)

    assert 0 < work(200) < 11 * work(20)
