"""One spelling for each species, however it was typed."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import pairwise

from batipi.recordings.taxa import CODED, GENERA, GENUS_SYNONYMS, SYNONYMS

AUTHORITY = re.compile(r"\s+\(?[^\s()]+(?: (?:&|and) \S+)?,? (?:17|18|19|20)\d\d\)?$")


def canonical_species(name: str, merge_synonyms: bool = True) -> str:
    """`Genus species` for a name or a known code. Any other name is only tidied."""
    words = unicodedata.normalize("NFKC", name).replace("_", " ").split()
    tidy = " ".join(words)
    if match := re.fullmatch(r"([^\W\d]+)(?:[.-] ?)([^\W\d]+)", tidy):
        tidy = " ".join(match.groups())
    if (bare := AUTHORITY.sub("", tidy)).count(" ") >= 1:
        tidy = bare
    species = _short_forms().get(tidy.lower(), tidy.capitalize())
    if not merge_synonyms:
        return species
    genus, space, rest = species.partition(" ")
    return SYNONYMS.get(species, GENUS_SYNONYMS.get(genus, genus) + space + rest)


def species_code(species: str) -> str:
    """The six-letter code of a name, in the case that `canonical_species` gives unknown codes."""
    return "".join(word[:3] for word in species.split()[:2]).capitalize()


def recognised_species(text: str) -> str | None:
    """The bat that the text names, as a code or with its genus anywhere in it."""
    return _short_forms().get(canonical_species(text, False).lower()) or named_species(text)


def named_species(text: str) -> str | None:
    """The first genus of bats in the text, with the word that follows it."""
    for genus, epithet in pairwise(re.findall(r"[^\W\d_]+|\d+", text)):
        if genus.capitalize() in GENERA and epithet.isalpha() and len(epithet) > 1:
            return canonical_species(f"{genus} {epithet}", merge_synonyms=False)
    return None


@cache
def _short_forms() -> dict[str, str]:
    """PIPPIP, Ppip, EPFU, P. pipistrellus and M. daubentoni, wherever they can mean one species."""
    meanings = defaultdict(set)
    for genus, epithet in CODED:
        forms = [genus[:3] + epithet[:3], genus[:2] + epithet[:2], genus[0] + epithet[:3]]
        for spelling in (epithet, re.sub("ii$", "i", epithet)):
            forms += [f"{genus} {spelling}", f"{genus[0]} {spelling}"]
        for form in forms:
            meanings[form.lower()].add(f"{genus} {epithet}")
    return {form: names.pop() for form, names in meanings.items() if len(names) == 1}
