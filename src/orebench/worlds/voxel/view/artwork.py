"""Textures drawn texel by texel. A dot shows the texture underneath, and a letter is one of `INKS`."""

INKS = {
    "k": (28, 24, 22),
    "d": (66, 44, 24),
    "b": (112, 74, 38),
    "o": (176, 112, 58),
    "t": (206, 158, 96),
    "g": (84, 84, 88),
    "s": (168, 170, 176),
    "w": (226, 228, 232),
    "f": (255, 168, 40),
    "y": (255, 240, 150),
    "p": (196, 116, 120),
    "r": (200, 24, 24),
}

TABLE_TOP = """
    kddddddddddddddk
    dbbttttttttttbbd
    dbtoooooooooottd
    dtodddddddddddtd
    dtodoodooodoodtd
    dtodoodooodoodtd
    dtodddddddddddtd
    dtodoodooodoodtd
    dtodoodooodoodtd
    dtodoodooodoodtd
    dtodddddddddddtd
    dtodoodooodoodtd
    dtodoodooodoodtd
    dbtdddddddddddbd
    dbbttttttttttbbd
    kddddddddddddddk
"""

TABLE_SIDE = """
    kddddddddddddddk
    dooooooooooooood
    dooooooooooooood
    kddddddddddddddk
    dd.....dd.....dd
    dd.bb..dd.sssgdd
    dd.bb..dd.wssgdd
    dd.ws..dd..b..dd
    dd.wss.dd..b..dd
    dd.ws..dd..b..dd
    dd.wss.dd..b..dd
    dd.ws..dd..d..dd
    dd.ws..dd.....dd
    dd.s...dd.....dd
    dd.....dd.....dd
    kd.....dd.....dk
"""

FURNACE_SIDE = """
    gggggggggggggggg
    g..............g
    g..............g
    g...gkkkkkkg...g
    g..gkkkkkkkkg..g
    g..kkkkkkkkkk..g
    g..ssssssssss..g
    g..............g
    gssssssssssssssg
    gwssssssssssssgg
    gssssgkkkkgssssg
    gsssgkkkkkkgsssg
    gssskkkkkkkksssg
    gssskkkkkkkksssg
    gsssggggggggsssg
    gggggggggggggggg
"""

TORCH_SIDE = "\n".join(ink * 16 for ink in "yyyffobbbbbbbbdd")

# Faces, at half the usual resolution.
SNOUT = "........ ........ .wk..kw. ........ ..pppp.. ..dppd.. ..pppp.. ........"
BEAK = "........ kk....kk ........ ffffffff ffffffff ..rrrr.. ..rrrr.. ........"
STARE = "........ ........ .kkk.kkk ..kk.kk. ........ ........ ..kkkkk. ........"
MANY_EYES = "........ .r....r. ...rr... rr....rr ..rrrr.. ........ ..k..k.. ..k..k.."

# Flecks of ore: "+" is a highlight, "o" the ore's own colour and "-" its shadow.
ORE = """
    ................
    ..+o......+oo...
    .+oo-....+ooo-..
    ..--......---...
    ......+o........
    .....+ooo-......
    .+o..oooo-...+o.
    .o-...---...+oo-
    .............--.
    ........+oo.....
    ..+oo..+oooo-...
    .+oooo-.ooo-....
    ..ooo-...--.....
    ...--.......+o..
    .......+o...o-..
    ................
"""

# The tenth of a break at which each texel cracks.
CRACKS = """
    .9....8....9..9.
    ..8...7...8..8..
    9..7..6..7..7..9
    .8..5..5.6.5..8.
    ..76.4.4..4.67..
    9...5.32.3......
    .......1.2.5678.
    ..654.2001.4....
    87...3.00.23..9.
    ....6..1.1..4...
    .9.7..2..2...56.
    ..8..34...3.7..7
    .9..5..5..4..8..
    ...6...6.6.5..9.
    .87...7..7..67..
    9....8..9.8...89
"""
