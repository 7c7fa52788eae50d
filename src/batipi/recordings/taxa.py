"""Names of bats. They serve to recognise a name or a code, never to refuse a species."""

# With these, a folder called "Noctilio leporinus" can be told from one called "North wood".
_GENERA = """
Acerodon Aeorestes Aethalops Afronycteris Afropipistrellus Alionoctula Alionycteris Ametrida
Amorphochilus Anoura Anthops Antrozous Aproteles Ardops Arielulus Ariteus Artibeus Asellia
Aselliscus Austronomus Baeodon Balantiopteryx Balionycteris Barbastella Bauerus Boneia Brachyphylla
Cabreramops Cardioderma Carollia Casinycteris Cassistrellus Centronycteris Centurio Chaerephon
Chalinolobus Cheiromeles Chilonatalus Chiroderma Chironax Choeroniscus Choeronycteris Chrotopterus
Cistugo Cloeotis Cnephaeus Coelops Coleura Cormura Corynorhinus Craseonycteris Cynomops Cynopterus
Cyttarops Dasypterus Dermanura Desmalopex Desmodus Diaemus Diclidurus Diphylla Dobsonia Doryrhina
Dryadonycteris Dyacopterus Ectophylla Eidolon Emballonura Enchisthenes Eonycteris Epomophorus
Epomops Eptesicus Erophylla Euderma Eudiscoderma Eudiscopus Eumops Falsistrellus Furipterus
Gardnerycteris Glauconycteris Glischropus Glossophaga Glyphonycteris Haplonycteris Harpiocephalus
Harpiola Harpyionycteris Hesperoptenus Hipposideros Histiotus Hsunycteris Hylonycteris Hypsignathus
Hypsugo Ia Idionycteris Kerivoula Laephotis Lampronycteris Lasionycteris Lasiurus Latidens Lavia
Leptonycteris Lichonycteris Lionycteris Lissonycteris Lonchophylla Lonchorhina Lophostoma Lyroderma
Macroderma Macroglossus Macronycteris Macrophyllum Macrotus Megaderma Megaerops Megaloglossus
Melonycteris Mesophylla Micronomus Micronycteris Micropteropus Mimetillus Mimon Miniopterus
Mirimiri Mirostrellus Molossops Molossus Monophyllus Mops Mormoops Mormopterus Mosia Murina
Musonycteris Myonycteris Myopterus Myotis Mystacina Myzopoda Nanonycteris Natalus Neoeptesicus
Neonycteris Neoplatymops Neopteryx Neoromicia Noctilio Notopteris Nyctalus Nycteris Nycticeinops
Nycticeius Nyctiellus Nyctimene Nyctinomops Nyctophilus Otomops Otonycteris Otopteropus Ozimops
Paranyctimene Parastrellus Paratriaenops Paremballonura Penthetor Perimyotis Peropteryx Pharotis
Philetor Phoniscus Phylloderma Phyllonycteris Phyllops Phyllostomus Pipistrellus Platalina Platymops
Platyrrhinus Plecotus Plerotes Promops Pseudoromicia Ptenochirus Pteralopex Pteronotus Pteropus
Pygoderma Rhinolophus Rhinonicteris Rhinophylla Rhinopoma Rhogeessa Rhynchonycteris Rhyneptesicus
Rousettus Saccolaimus Saccopteryx Sauromys Scleronycteris Scoteanax Scotoecus Scotomanes
Scotonycteris Scotophilus Scotorepens Scotozous Setirostris Sphaerias Sphaeronycteris Stenoderma
Stenonycteris Sturnira Styloctenium Submyotodon Syconycteris Tadarida Taphozous Thainycteris
Thoopterus Thyroptera Tomopeas Tonatia Trachops Triaenops Trinycteris Tylonycteris Uroderma
Vampyressa Vampyriscus Vampyrodes Vampyrum Vansonia Vespadelus Vespertilio Xeronycteris
"""
GENERA = frozenset(_GENERA.split())

# The species whose codes are known: those of Europe and of North America, a genus to a line.
_CODED = """
Antrozous pallidus
Barbastella barbastellus
Cnephaeus anatolicus isabellinus nilssonii serotinus
Corynorhinus rafinesquii townsendii
Eptesicus anatolicus fuscus isabellinus nilssonii serotinus
Euderma maculatum
Eumops floridanus perotis underwoodi
Hypsugo savii
Idionycteris phyllotis
Lasionycteris noctivagans
Lasiurus blossevillii borealis cinereus ega frantzii intermedius seminolus xanthinus
Macrotus californicus
Miniopterus pallidus schreibersii
Mormoops megalophylla
Myotis alcathoe bechsteinii blythii brandtii capaccinii crypticus dasycneme daubentonii davidii
Myotis emarginatus escalerai myotis mystacinus nattereri oxygnathus punicus
Myotis auriculus austroriparius californicus ciliolabrum evotis grisescens keenii leibii lucifugus
Myotis occultus septentrionalis sodalis thysanodes velifer volans yumanensis
Nyctalus azoreum lasiopterus leisleri noctula
Nycticeius humeralis
Nyctinomops femorosaccus macrotis
Parastrellus hesperus
Perimyotis subflavus
Pipistrellus hanaki kuhlii maderensis nathusii pipistrellus pygmaeus savii
Plecotus auritus austriacus kolombatovici macrobullaris sardus teneriffae
Rhinolophus blasii euryale ferrumequinum hipposideros mehelyi
Rousettus aegyptiacus
Tadarida brasiliensis teniotis
Vespertilio murinus
"""
CODED = tuple(
    (genus, epithet)
    for genus, *epithets in map(str.split, _CODED.strip().splitlines())
    for epithet in epithets
)

GENUS_SYNONYMS = {"Cnephaeus": "Eptesicus", "Aeorestes": "Lasiurus", "Dasypterus": "Lasiurus"}
SYNONYMS = {
    "Myotis aurascens": "Myotis davidii",
    "Myotis oxygnathus": "Myotis blythii",
    "Pipistrellus hesperus": "Parastrellus hesperus",
    "Pipistrellus savii": "Hypsugo savii",
    "Pipistrellus subflavus": "Perimyotis subflavus",
    "Plecotus rafinesquii": "Corynorhinus rafinesquii",
    "Plecotus townsendii": "Corynorhinus townsendii",
}
