"""The English vocabulary of the grammar, by token kind. All other words come from the scene."""


def _listed(**lists: str) -> dict[str, list[str]]:
    return {name: phrases.split(", ") for name, phrases in lists.items()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = _listed(
    select="select, choose, pick, grab, take, highlight, switch to, recall",
    add="add, also select, select also, include",
    deselect="deselect, unselect, remove, drop",
    clear="select none, select nothing, select nobody, clear selection, clear the selection",
    assign="make, set, assign, save, store, create, call, put, bind, mark, name",
    go="go, move, walk, run, head, march, come, send, bring, take, get, proceed, advance, return, retreat, "
    "fall back, fly, drive, travel, rally, regroup, assemble, hurry, approach",
    retreat="retreat, fall back, go home, return home, come home, head home, run home, run away, flee",
    attack="attack, kill, fight, shoot, destroy, hit, strike, charge, engage, assault, fire, open fire, "
    "slay, take out, take down, go after, target, focus, focus fire, attacking",
    attack_move="attack move, a move, attack and move, sweep, fight your way, attack towards, attack toward",
    defend="defend, guard, protect, secure",
    get_busy="get to work, get back to work, back to work, go to work, go back to work, start working",
    patrol="patrol, patrolling",
    stop="stop, halt, freeze, stand still, stay put, stand by, cancel order, cancel orders, cease, "
    "stay here, stay there, wait here, wait there, stay where you are, stop what youre doing, "
    "stop what you are doing",
    resume="resume, continue, carry on, roll on",
    get="get, gather, collect, fetch, bring, take, grab, pick, work, gathering, collecting, working",
    form="form, form up, make, get in, get into, stand in, switch to, change to, use, set, assume",
    line_up="line up",
    form_up="form up, regroup",
    hold="hold position, hold positions, hold your position, hold your positions, hold ground, hold here, "
    "hold your ground, stand ground, stand your ground, hold the line, hold there, hold this position, "
    "stand guard",
    be="be, go, stay, become, set, make, switch to, change to, use, take, get, act",
    use="use, cast, activate, throw, do",
    research="research, study, learn, upgrade, develop, unlock, researching",
    cancel="cancel, abort, stop",
)
# The words of a noun phrase for units or a place, besides names and numbers.
DESCRIBING = _listed(
    all="all, every, each, both, whole, entire, everyone, every one, everybody, every body, everything",
    one="a, an, another, any, someone, somebody",
    here="here, there, over here, over there, up there, down there, in there, back here, back there, "
    "this way, that way, this spot, that spot, this place, that place, this point, that point, "
    "this position, that position, this area, that area, that location, this location, pointer, cursor",
    that="that, this, that one, this one, it, him, her",
    those="those, these",
    selected="selected, selection, them, they",
    idle="idle, unemployed, free",
    wounded="wounded, hurt, injured, damaged",
    nearest="nearest, closest, nearby",
    enemy="enemy, enemies, hostile, hostiles, foe, foes",
    own="my, our, friendly, friend, friends, ally, allies",
    unit="unit, units, troops, men, guys, army, people, ones, team, side, forces",
)
JOINING = _listed(
    to="to, towards, toward, over to, back to, up to, down to, next to, near, into, onto, at, by",
    on="on, at, to, from, near, around, upon, towards, down, up, with, onto, over, for",
    between="between, from",
    into="in, into, as, to",
    facing="facing, and face, face",
    group="group, groups, control group, squad",
    formation_word="formation",
    stance_word="stance, mode",
    route="route, the route, your route, its route, rolling",
    ability_word="ability, spell, skill",
    doing="moving, walking, working, attacking, fighting, patrolling, following, running, shooting",
    tell="tell, have, make, order, send, get, let, ask, i want, i need, put, set",
    begin="go, go and, go to, start, begin, keep, come and",
    then="then, and then, after that, and after that, afterwards, next, queue",
    also="and, plus",
    but="except, but, except for, apart from, without",
    filler="the, please, now, ok, okay, um, uh, er, erm, hmm, ah, oh, hey, so, just, well, right, alright, "
    "all right, quickly, quick, immediately, right now, right away, at once, some, more, some more, of, "
    "thanks, thank you, can you, could you, would you, will you, i want you to, i need you to, "
    "id like you to, i would like you to, lets, let us, go ahead and, kindly, for me, you, number, "
    "first, again, dot, only, your",
)
# These are words only in a scene that has buildings.
BUILDING_VERBS = _listed(
    train="train, recruit, produce, make, build",
    construct="build, construct, place, erect, raise, put up",
)
FIXED = VERBS | DESCRIBING | JOINING

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
PLAYBACK = _listed(
    pause="pause, pause the game, pause game",
    play="play, unpause, resume, resume the game, resume game, continue the game",
    step="step one tick, one tick, next tick, single step",
    step_back="step back, one tick back, previous tick",
    faster="faster, speed up",
    slower="slower, slow down",
)
STANCES = _listed(
    aggressive="aggressive, offensive, fire at will",
    defensive="defensive, defend, defence, defense",
    hold="hold",
    passive="passive, hold fire, hold your fire, cease fire, stand down, peaceful",
)
FORMATIONS = _listed(square="box, block", line="row", column="file", wedge="triangle, arrow", circle="ring")
JOB_VERBS = _listed(
    chop_wood="cut, fell, chopping, cutting",
    harvest="forage, farm, pick, reap",
    mine="dig, quarry, digging",
    gather="pick up",
    build="construct, finish, erect, raise",
    repair="fix, mend",
    follow="trail, go with",
    caravan="escort, guard, protect, defend, accompany, walk with, escorting",
)
# Other words for an entity, by its job, by its resource, or as a store.
NICKNAMES = _listed(
    chop_wood="tree, forest, oak, pine",
    harvest="berry, bush",
    mine="mine, rock, ore, stone, deposit, gold, crystal",
    gather="chunk, pile, loose",
    build="building, site, construction",
    repair="building",
    wood="lumber, timber, log",
    store="store, base, home, camp, depot, storage",
)
# What a recogniser writes for a word that sounds the same, or nearly.
SOUND_ALIKES = _listed(
    there="their, theyre, bear",
    here="hear",
    wood="would",
    one="won",
    two="to, too",
    three="tree, free",
    tree="three",
    four="for, fore",
    eight="ate",
    to="two, too, 2",
    form="from, for, farm",
    then="than, them",
    the="a, an, de, da",
    a="the, of",
    mine="mind, nine",
    idle="idol",
    red="read",
    blue="blew",
    build="built, billed, bill",
    knight="night",
)
NEGATIONS = _words(
    "not no never dont doesnt didnt cant cannot wont wouldnt shouldnt couldnt mustnt isnt arent nobody "
    "neither nor"
)
# Common words of ordinary talk. They are never taken for a mistyped game word.
EVERYDAY = NEGATIONS | _words(
    "i im ive ill id me we us he she his its is are am was were be been has had did does done will would "
    "should could can may might must shall if when what whats who why how where which while because or "
    "later tomorrow today yesterday soon maybe yes yeah good nice great bad very really too like love want "
    "need think know said say see look got gone went going out off about after before still ever already "
    "time thing lot thats theres heres hello hi bye sorry wait help than"
)
