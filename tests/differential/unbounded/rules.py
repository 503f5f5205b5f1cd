"""The grammar of the random programs: on each line a type, and a way to write a value of it.

In a rule, `«type»` stands for an expression, `«@type»` for a variable, and `«type | x: type»` for an
expression in which `$x` may stand too. The letters stand for one type throughout a rule: `T` and `U` for any
item, `K` for a key, `V` for a mapping's value, `N` for what can be sorted, `S` for a list or a tuple of `T`,
and `C` for any type. `iter`, `seq`, `sets` and `maps` are types of expressions only.
"""

EXPRESSIONS = """
int: «int» + «int»
int: «int» - «index»
int: «int» * 2
int: «int» // 2
int: «int» % «int»
int: abs(«int»)
int: len(«seq[T]»)
int: len(«sets[K]»)
int: len(«maps[K,V]»)
int: len(«str»)
int: len(«counter[K]»)
int: sum(«iter[int]»)
int: sum(«seq[int]», «int»)
int: sum(«iter[bool]»)
int: sum(«int | x: T» for $x in «iter[T]»)
int: sum(«int | x: T» for $x in «iter[T]» if «bool | x: T»)
int: sum(«int | x: T, y: U» for $x in «iter[T]» for $y in «iter[U] | x: T»)
int: sum(«@list[int]»[$i] * «small» for $i in «range»)
int: sum(«seq[int]»[«slice»])
int: sum(«seq[int]»[«bound»:] + «list[int]»[:«bound»])
int: sum($x for $i, $x in enumerate(«seq[int]») if $i «relation» «index»)
int: sum(«list[int]» + «list[int]»)
int: sum((«list[int]» + «list[int]»)[«slice»])
int: sum(«int | x: T» for $x in «list[T]» + «list[T]» if «bool | x: T»)
int: sum(«int | x: int» if $i «relation» «index» else $x for $i, $x in enumerate(«seq[int]»))
int: sum($i for $i in «range» if $i «relation» «int»)
int: («list[T]» + «list[T]»).count(«T»)
int: sum(({**«maps[K,int]», «K»: «int»}).values())
int: sum($v for $k, $v in «maps[K,int]».items() if $k != «K»)
int: sum(«maps[K,int]».values())
int: «seq[T]».count(«T»)
int: «seq[T]».index(«T»)
int: «seq[int]».index(«int», «index»)
int: «str».find(«str»)
int: «str».rfind(«str»)
int: «str».index(«str»)
int: «str».rindex(«str»)
int: «str».count(«letter»)
int: ord(«letter»)
int: sum(«@list[int]») // len(«@list[int]»)
int: sum($x * «int» for $x in «iter[int]»)
int: «link».key
int: length(«link»)
int: «counter[K]»[«K»]
int: «counter[K]».get(«K», «int»)
int: «counter[K]».total()
int: «pair»[«small»]
int: «Point».x
int: «Span».high - «Span».low
int: «Box».count
int: «tree».key
int: «Rose».key
int: («optional» or «int»)
int: size(«tree»)
int: weight(«Rose»)
int: added_up(«tuple[int]»)
int: triangle(«index»)
int: any_member(«set[int]»)
T: «seq[T]»[«index»]
T: next((«T | x: U» for $x in «iter[U]» if «bool | x: U»), «T»)
T: «extreme»(«iter[T]», key=lambda $x: «N | x: T»)
T: choose(«seq[T]»)
T: «@list[T]».pop()
T: «@list[T]».pop(«index»)
N: «extreme»(«iter[N]»)
N: «extreme»(«iter[N]», default=«N»)
K: choose(«sets[K]»)
K: «@set[K]».pop()
K: «@dict[K,V]».popitem()[0]
V: «maps[K,V]»[«K»]
V: «maps[K,V]».get(«K», «V»)
V: «@dict[K,V]».pop(«K»)
V: «@dict[K,V]».pop(«K», «V»)
V: «@dict[K,V]».setdefault(«K», «V»)
C: («C» if «bool» else «C»)
bool: «int» «relation» «int»
bool: «int» «relation» «small»
bool: «str» «relation» «str»
bool: «sets[K]» «relation» «sets[K]»
bool: «counter[K]» «relation» «counter[K]»
bool: «list[int]» «relation» «list[int]»
bool: «C» == «C»
bool: «T» != «T»
bool: «seq[T]» == «seq[T]»
bool: «maps[K,V]» == «maps[K,V]»
bool: not «C»
bool: («bool» and «bool»)
bool: («bool» or «bool»)
bool: «T» in «seq[T]»
bool: «U» in «seq[T]»
bool: «K» in «sets[K]»
bool: «optional» in «sets[K]»
bool: «K» not in «maps[K,V]»
bool: «K» in «counter[K]»
bool: «K» in «maps[K,V]».keys()
bool: «V» in «maps[K,V]».values()
bool: «str» in «str»
bool: «@optional» is None
bool: «@tree» is None
bool: «@list[T]» is «list[T]»
bool: «quantifier»(«iter[T]»)
bool: «quantifier»(«bool | x: T» for $x in «iter[T]»)
bool: «quantifier»(«bool | x: T» for $x in «iter[T]» if «bool | x: T»)
bool: «quantifier»(«bool | x: T, y: U» for $x in «iter[T]» for $y in «iter[U] | x: T»)
bool: «quantifier»(6 // $x «relation» «small» for $x in «iter[int]»)
bool: «quantifier»(«@list[int]»[$i] «relation» «int | i: int» for $i in «iter[int]»)
bool: «quantifier»(«@dict[K,int]»[$k] «relation» «small» for $k in «iter[K]»)
bool: «quantifier»([«bool | x: T» for $x in «iter[T]»])
bool: «sets[K]».issubset(«iter[K]»)
bool: «sets[K]».issuperset(«iter[K]»)
bool: «sets[K]».isdisjoint(«iter[K]»)
bool: «str».startswith(«str»)
bool: «str».endswith(«str»)
bool: «str».endswith((«str», «letter»))
bool: «str».«test»()
bool: «str» in «str» + «str»
bool: sorted(«iter[int]», reverse=«truth») == «list[int]»
bool: «quantifier»($x + «small» «relation» $y for $x, $y in pairwise(«seq[int]»))
bool: (lambda $l: all($l[$i - 1] «relation» $l[$i] for $i in range(«small», len($l))))(«seq[int]»)
bool: mirror_keeps_size(«tree»)
bool: has_a_largest(«list[int]»)
str: («str» + «str»)
str: («str» * «index»)
str: «str»[«slice»]
str: «letter»
str: «str».removeprefix(«str»)
str: «str».removesuffix(«str»)
str: «str».partition(«str»)[«small»]
str: «str».rpartition(«str»)[«small»]
str: "".join(«letter | c: str» for $c in «str» if «bool | c: str»)
str: "".join(reversed(«str»))
str: "".join($c for $c in «str» if $c != «letter»)
str: «str».«case»()
str: «str».«strip»()
str: «str».«strip»(«str»)
str: «str».«pad»(«int», «letter»)
str: «str».replace(«str», «str»)
str: «str».replace("a", «short»)
str: «str».join(«iter[str]»)
str: «Point».label
str: backward(«str»)
letter: «str»[«index»]
letter: chr(97 + «int»)
letter: ("b" + «str»)[:1]
letter: "a"
optional: «int»
optional: «maps[K,int]».get(«K»)
optional: «extreme»(«iter[int]», default=None)
pair: («int», «int»)
pair: «@dict[int,int]».popitem()
Point: Point(«int», «str»)
Span: Span(«int», «int»)
Box: Box(«list[int]», «int»)
Rose: Rose(«int», «tuple[Rose]»)
tuple[Rose]: «Rose».children
tree: Node(«tree», «int», «tree»)
tree: «tree».left
tree: «tree».right
tree: mirror(«tree»)
link: Link(«int», «link»)
link: «link».rest
link: «link»[1]
S: «S»[«slice»]
S: «S»[«bound»:«bound»]
S: («S» + «S»)
S: («S» * «index»)
list[T]: list(«iter[T]»)
list[T]: «list[T]».copy()
list[T]: [«T», «T»]
list[T]: [*«iter[T]», «T»]
list[T]: ([«T»] * «int»)
list[T]: [«T | x: U» for $x in «iter[U]»]
list[T]: [$x for $x in «iter[T]» if «bool | x: T»]
list[T]: [«T | x: U» for $x in «iter[U]» if «bool | x: U»]
list[T]: [«T | x: U, y: int» for $x in «iter[U]» for $y in «iter[int] | x: U»]
list[T]: [$y for $x in «iter[list[T]]» for $y in $x if «bool | y: T»]
list[T]: [«T | i: int, x: U» for $i, $x in enumerate(«iter[U]», «small»)]
list[T]: [«T | x: U, y: int» for $x, $y in zip(«iter[U]», «iter[int]»)]
list[T]: [«T | k: K, v: V» for $k, $v in «maps[K,V]».items()]
list[T]: sorted(«iter[T]», key=lambda $x: «N | x: T», reverse=«truth»)
list[N]: sorted(«iter[N]»)
list[N]: sorted(«iter[N]», reverse=True)
list[T]: [$x for $x in «list[T]» + «list[T]» if «bool | x: T»]
list[str]: «str».split()
list[str]: «str».split(«str»)
list[str]: «str».split(«short», «index»)
list[int]: «Box».items
list[int]: flattened(«tree»)
list[int]: same_list(«list[int]»)
list[int]: copied(«list[int]»)
list[list[int]]: wrapped(«list[int]»)
tuple[T]: tuple(«iter[T]»)
tuple[T]: («T», *«iter[T]»)
set[K]: set(«iter[K]»)
set[K]: {«K», «K»}
set[K]: {*«iter[K]», «K»}
set[K]: «set[K]».copy()
set[K]: («set[K]» «algebra» «sets[K]»)
set[K]: («maps[K,V]».keys() «algebra» «sets[K]»)
set[K]: «set[K]».«combine»(«iter[K]»)
set[K]: «set[K]».union(«iter[K]», «iter[K]»)
set[K]: {«K | x: T» for $x in «iter[T]»}
set[K]: {$x for $x in «iter[K]» if «bool | x: K»}
set[K]: {«K | x: T, y: U» for $x in «iter[T]» if «bool | x: T» for $y in «iter[U] | x: T»}
frozenset[K]: frozenset(«iter[K]»)
frozenset[K]: («frozenset[K]» «algebra» «sets[K]»)
frozenset[K]: «frozenset[K]».«combine»(«iter[K]»)
frozenset[K]: «Map[K,V]».dom
frozenset[K]: «Map[int,K]».rng
frozenset[int]: keys(«tree»)
dict[K,V]: dict(«maps[K,V]»)
dict[K,V]: «dict[K,V]».copy()
dict[K,V]: {«K»: «V», «K»: «V»}
dict[K,V]: {**«maps[K,V]», «K»: «V»}
dict[K,V]: («dict[K,V]» | «dict[K,V]»)
dict[K,V]: dict(zip(«iter[K]», «iter[V]»))
dict[K,V]: dict.fromkeys(«iter[K]», «V»)
dict[K,V]: {«K | x: T»: «V | x: T» for $x in «iter[T]»}
dict[K,V]: {$k: «V | k: K, v: V» for $k, $v in «maps[K,V]».items() if «bool | k: K, v: V»}
dict[K,int]: {$x: $i for $i, $x in enumerate(«iter[K]»)}
dict[K,int]: dict(«counter[K]»)
dict[int,int]: dict(«iter[pair]»)
Map[K,V]: Map(«maps[K,V]»)
Map[K,V]: («Map[K,V]» | «maps[K,V]»)
Map[K,V]: «Map[K,V]».munion(«maps[K,V]»)
Map[K,V]: «Map[K,V]».restrict(«sets[K]»)
Map[K,V]: «Map[K,V]».without(«seq[K]»)
Map[K,V]: «Map[K,V]».restrict_values(«seq[V]»)
Map[K,int]: «Map[K,int]».without_values(«sets[int]»)
Map[K,int]: «Map[int,K]».inverse()
counter[K]: Counter(«iter[K]»)
counter[K]: Counter(«seq[K]»)
counter[K]: Counter(«maps[K,int]»)
counter[K]: «counter[K]».copy()
counter[K]: («counter[K]» «tally» «counter[K]»)
"""

ITERABLES = """
iter[T]: reversed(«seq[T]»)
iter[T]: iter(«seq[T]»)
iter[T]: («T | x: U» for $x in «iter[U]»)
iter[T]: ($x for $x in «iter[T]» if «bool | x: T»)
iter[T]: map(lambda $x: «T | x: U», «iter[U]»)
iter[T]: filter(lambda $x: «bool | x: T», «iter[T]»)
iter[T]: chain(«iter[T]», «iter[T]»)
iter[T]: «seq[T]»[«slice»]
iter[K]: «sets[K]»
iter[K]: «sets[K]»
iter[K]: «maps[K,V]»
iter[K]: «counter[K]»
iter[V]: «maps[K,V]».values()
iter[int]: «range»
iter[int]: «range»
iter[int]: «counter[K]».values()
iter[int]: running_sums(«list[int]»)
iter[int]: until_negative(«list[int]»)
iter[str]: «str»
iter[pair]: enumerate(«iter[int]»)
iter[pair]: zip(«iter[int]», «iter[int]»)
iter[pair]: zip(«seq[int]», «seq[int]», strict=True)
iter[pair]: pairwise(«iter[int]»)
iter[pair]: «maps[int,int]».items()
"""

SHORTHANDS = {
    "seq[T]": ["«list[T]»"] * 3 + ["«tuple[T]»"],
    "sets[K]": ["«set[K]»"] * 2 + ["«frozenset[K]»"],
    "maps[K,V]": ["«dict[K,V]»"] * 2 + ["«Map[K,V]»"],
    "small": ["0", "1", "2", "-1"],
    "index": ["«small»", "«small»", "-2", "3", "«int»", "«int»", "«int»"],
    "bound": ["", "«index»", "«index»"],
    "slice": ["«bound»:«bound»"] * 3 + [f"«bound»:«bound»:{step}" for step in (-1, -1, 2, -2, 3)],
    "range": [
        "range(«int»)",
        "range(len(«seq[T]»))",
        "range(«index», «int»)",
        "range(«int», «index», -1)",
        "range(«index», «int», 2)",
        "range(«index», «int», «int»)",
    ],
    "relation": ["<", "<=", "==", "!=", ">", ">="],
    "algebra": ["|", "&", "-", "^"],
    "tally": ["+", "-", "|", "&"],
    "combine": ["union", "intersection", "difference", "symmetric_difference"],
    "update": ["update", "intersection_update", "difference_update", "symmetric_difference_update"],
    "test": ["isalnum", "isalpha", "isdigit", "isspace", "isascii", "isprintable", "isupper", "islower"],
    "case": ["upper", "lower", "casefold", "swapcase", "capitalize"],
    "strip": ["strip", "lstrip", "rstrip"],
    "pad": ["ljust", "rjust"],
    "short": ['""', '"a"', '"b"', '" "', '"ab"'],
    "extreme": ["min", "max"],
    "quantifier": ["all", "any"],
    "truth": ["False", "True"],
    "error": ["IndexError", "KeyError", "ValueError", "LookupError", "(TypeError, ZeroDivisionError)"],
}
"""These cost no depth."""

CHANGES = """
«@list[T]».append(«T»)
«@list[T]».extend(«iter[T]»)
«@list[T]».insert(«index», «T»)
«@list[T]».remove(«T»)
«@list[T]».pop(«index»)
«@list[T]».reverse()
«@list[T]».clear()
«@list[N]».sort()
«@list[T]».sort(key=lambda $x: «N | x: T», reverse=«truth»)
«@list[T]»[«index»] = «T»
«@list[int]»[«index»] += «int»
«@list[T]»[«bound»:«bound»] = «iter[T]»
«@list[T]»[«index»], «@list[T]»[«index»] = «T», «T»
«@list[T]» += «seq[T]»
«@list[T]» *= «small»
del «@list[T]»[«index»]
del «@list[T]»[«slice»]
«@list[list[int]]»[«index»].append(«int»)
«@list[list[int]]».append(«@list[int]»)
«@list[Box]».append(«@Box»)
«@dict[K,list[int]]»[«K»] = «@list[int]»
«@dict[K,list[int]]».setdefault(«K», []).append(«int»)
«@set[K]».add(«K»)
«@set[K]».discard(«K»)
«@set[K]».remove(«K»)
«@set[K]».clear()
«@set[K]».«update»(«iter[K]»)
«@set[K]» «algebra»= «sets[K]»
«@dict[K,V]»[«K»] = «V»
«@dict[K,int]»[«K»] += «int»
«@dict[K,V]».update(«maps[K,V]»)
«@dict[int,int]».update(«iter[pair]»)
«@dict[K,V]» |= «dict[K,V]»
«@dict[K,V]».clear()
del «@dict[K,V]»[«K»]
«@counter[K]»[«K»] += «int»
«@counter[K]».update(«iter[K]»)
«@counter[K]».subtract(«iter[K]»)
«@counter[K]» «tally»= «counter[K]»
del «@counter[K]»[«K»]
«@Box».items.append(«int»)
«@Box».count += «int»
«@Box».items = «list[int]»
«@int» += «int»
«@T» = next($x for $x in «iter[T]» if «bool | x: T»)
«@str» += «str»
«@C» = «C»
«@C» = «C»
«@T», *«@list[T]» = «seq[T]»
«@T», «@T» = «seq[T]»
clear(«@list[int]»)
move(«@list[int]», «@set[int]»)
"""

BLOCKS = """
if «bool»:⏎    «change»
if «bool»:⏎    «change»⏎else:⏎    «change»
if «bool»:⏎    return «C»
assert «bool»
$l = «list[int]»⏎$l.insert(«index», «int»)⏎«@int» = sum($l)
$l = «list[int]»⏎$l[«index»] = $l.pop(«index»)⏎«@int» = sum($l) + $l.count(«int»)
$l = «list[T]»⏎if $l:⏎    $l.pop()⏎    «@bool» = «bool | l: list[T]»
$l = «list[int]»⏎if «bool | l: list[int]»:⏎    «@bool» = $l == sorted(«iter[int]»)
$l = «list[int]»⏎if $l:⏎    $l.pop()⏎    «@bool» = $l == sorted(«iter[int]»)
$g = iter(«iter[T]»)⏎«change»⏎«@list[T]» = list($g)
$g = iter(«iter[T]»)⏎«@bool» = «T» in $g⏎«@list[T]» = list($g)
match «seq[T]»:⏎    case [$x, *$r, $y]:⏎        «change | x: T, y: T, r: list[T]»
try:⏎    «change»⏎except «error»:⏎    «change»
try:⏎    «@C» = «C»⏎except «error»:⏎    return None
for $x in «iter[T]»:⏎    «invariant»⏎    «change | x: T»
for $x in «seq[T]»:⏎    «invariant»⏎    «change | x: T»⏎    «change | x: T»
for $x in «iter[T]»:⏎    «invariant»⏎    if «bool | x: T»:⏎        break⏎    «change | x: T»
for $x in «iter[T]»:⏎    «invariant»⏎    if «bool | x: T»:⏎        return $x⏎else:⏎    «change»
for $x in «iter[T]»:⏎    «change | x: T»
for $i, $x in enumerate(«seq[T]»):⏎    loop_invariant($i >= 0)⏎    «change | i: int, x: T»
for $k, $v in «maps[K,V]».items():⏎    «invariant»⏎    «change | k: K, v: V»
for $i in «range»:⏎    «invariant»⏎    for $x in «seq[T]»:⏎        «invariant»⏎        «change | i: int, x: T»
$i = 0⏎while $i < len(«seq[T]»):⏎    decreases(9 - $i)⏎    «change | i: int»⏎    $i += 1
$l = «list[T]»⏎while $l:⏎    decreases(len($l))⏎    $x = $l.pop()⏎    «change | x: T»
$s = «set[K]»⏎while $s:⏎    decreases(len($s))⏎    $x = $s.pop()⏎    «change | x: K»
$t = «tree»⏎while $t is not None:⏎    decreases(size($t))⏎    «change | t: tree»⏎    $t = $t.left
"""

SHORTHANDS["invariant"] = [
    "loop_invariant(True)",
    "loop_invariant(True)",
    "loop_invariant(len(«@list[T]») >= 0)",
    "loop_invariant(«@int» < 50)",
]
