"""The words of product names, without case or accents, in English and the larger languages of Europe."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


FILLERS = _words("the a an and by of in der die das und le la les et de el il y")
FOR = _words("for fur pour para per voor dla till compatible kompatibel fit passend suitable replace to")
WITH = _words("with w incl including include inkl mit avec con met")
ACCESSORIES = _words(
    """accessory accessorie adapter adaptor attachment bag band battery batterie belt blade bracket brush bumper burr
    cable cap carafe cartridge case charger cleaner cleaning clip cord cover cradle cushion decal descaler
    descaling dock earpad eartip element filter film folio gasket grip guard handle hanger holder holster hood
    hose insert jug keycap kit knob lanyard lid liner manual mat mount nozzle organizer organiser pad part plate
    pouch protector protection rack refill remote repair replacement seal shell skin sleeve spare stand sticker
    strap stylus tip tray tripod warranty wrap base box bundle combo giftcard voucher poster miniature keyring
    keychain dummy rental sample review search searched result suche suchergebnisse recherche resultat resultado
    risultati zubehor etui housse coque filtre chargeur couvercle support rechange sacoche coussinet detartrant
    funda filtro cargador soporte repuesto recambio tapa custodia ricambio caricatore hoe hoesje oplader"""
)
MODIFIERS = _words("band base battery belt blade box burr cap carafe clip cord filter film grip jug plate remote stand")
NO_ACCESSORIES = ("open box", "vacuum cleaner", "steam cleaner", "h battery", "hr battery", "hour battery", "dual band")
# German and Dutch join the accessory to the word before it.
ACCESSORY_PARTS = ("hulle", "tasche", "kabel", "halter", "halterung", "filter", "deckel", "polster", "folie", "stander")
ACCESSORY_PARTS_FIRST = ("ersatz", "entkalk", "ladege", "ladestation", "netzteil", "schutz")
MODELS = _words("pro max plus mini ultra lite se xl xs xr fe air slim nano micro neo evo ti super oled ii iii iv vi")
# These are models only right beside the product's name; further off they describe it.
NEARBY_MODELS = _words(
    "fold flip go duo junior jr kid compact elite premium deluxe advanced touch sport active edge studio"
)
GENERATIONS = _words("gen generation generacion mk mark version v rev")
PACKS = _words("pack pk pcs piece set lot stuck twin multipack")
USED = _words("used refurbished renewed preowned reconditioned gebraucht generaluberholt reconditionne occasion usado")
UNITS = _words(
    """l ml cl litre liter qt quart oz fl cup g kg lb mm cm m inch in zoll ft w watt kw v volt mah ah hz ghz gb tb mb
    go lm lumen dpi rpm psi mp k p h hr hour year bar speed port st nd rd th percent"""
)
QUALITIES = _words(
    """pourover black white grey gray silver gold red blue green yellow orange pink purple brown beige cream navy
    teal copper graphite charcoal slate sand sage olive ivory midnight dark light matte matt gloss brushed
    polished stainless steel glass aluminium aluminum plastic wood wooden walnut oak ceramic titanium chrome
    colour color finish schwarz weiss silber grau rot blau grun edelstahl noir blanc gris rouge bleu vert inox
    negro blanco nero bianco zwart wit new neu neuf sale offer official original genuine edition model wireless
    cordless wired electric digital bluetooth usb portable gooseneck large medium small size eu uk us unlocked
    hardcover paperback body only men women unisex onyx obsidian platinum bronze brass titan anthracite stone
    smoke mint rose coral lilac violet burgundy khaki camo clear transparent natural space sky ocean forest
    starlight standard classic"""
)
# What a product is. A further noun straight after one of these names something else, as in `kettle thermometer`.
GOODS = _words(
    """kettle toaster blender mixer grinder maker machine cooker fryer oven fridge vacuum headphone headset earbud
    earphone speaker soundbar turntable phone smartphone tablet laptop notebook monitor tv television projector
    camera lens drone console controller keyboard mouse printer router watch smartwatch reader ereader drill saw
    sander mower bike bicycle helmet tent backpack stove lamp lantern torch chair desk guitar piano shoe boot
    jacket toothbrush shaver dryer pan skillet knife bottle wasserkocher kopfhorer kamera kaffeemuhle bouilloire
    casque hervidor"""
)
# Goods that are as often sold under the name of the product that they go with.
ADD_ONS = _words("controller headset camera keyboard mouse speaker")
