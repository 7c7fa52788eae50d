import re
import unicodedata

from batipi.calls.segments import segment_id


def test_ids_are_short_safe_and_distinct_whatever_the_case():
    files = ["a/x.wav", "b/x.wav", "a/X.wav", "a/x.flac", "CON.wav", "蝙蝠.wav", "-a: b?.wav"]
    files += ["long" * 60 + ".wav", "long" * 61 + ".wav"]
    names = [segment_id(file, index) for file in files for index in (0, 1)]
    assert len({name.casefold() for name in names}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9][\w-]{12,45}", name, re.ASCII) for name in names)


def test_ids_are_readable_and_the_same_on_every_system():
    name = segment_id("site/Forêt 12.wav", 2)
    assert re.fullmatch("Foret_12-[a-z2-7]{10}-2", name)
    assert segment_id(unicodedata.normalize("NFD", "site/Forêt 12.wav"), 2) == name
