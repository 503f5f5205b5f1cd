"""Plain icontract on plain types, as both Ruleproof and CrossHair read it. A name with `wrong` is false."""

from icontract import ensure, invariant, require, snapshot


@require(lambda low, high: low <= high)
@ensure(lambda x, low, high, result: low <= result <= high and (result == x or not low <= x <= high))
def clamp(x: int, low: int, high: int) -> int:
    return max(low, min(x, high))


@require(lambda items, size: items >= 0 and size > 0)
@ensure(lambda items, size, result: (result - 1) * size < items <= result * size)
def pages(items: int, size: int) -> int:
    return (items + size - 1) // size


@require(lambda items, size: items >= 0 and size > 0)
@ensure(lambda items, size, result: (result - 1) * size < items <= result * size)
def wrong_pages(items: int, size: int) -> int:
    return items // size + 1


@require(lambda year: year > 0)
@ensure(lambda year, result: result == (year % 400 == 0 or (year % 4 == 0 and year % 100 != 0)))
def is_leap(year: int) -> bool:
    return year % (16 if year % 25 == 0 else 4) == 0


@require(lambda n: 0 <= n <= 1000)
@ensure(lambda n, result: result * result <= n < (result + 1) * (result + 1))
def square_root(n: int) -> int:
    root = 0
    while (root + 1) * (root + 1) <= n:
        root += 1
    return root


@require(lambda xs: 0 < len(xs) <= 6)
@ensure(lambda xs, result: result in xs and all(x <= result for x in xs))
def largest(xs: list[int]) -> int:
    best = xs[0]
    for x in xs:
        if x > best:
            best = x
    return best


@require(lambda xs: len(xs) <= 6 and all(xs[i] <= xs[i + 1] for i in range(len(xs) - 1)))
@ensure(lambda xs, x, result: result == (x in xs))
def wrong_search(xs: list[int], x: int) -> bool:
    low, high = 0, len(xs) - 1
    while low < high:
        middle = (low + high) // 2
        if xs[middle] == x:
            return True
        low, high = (middle + 1, high) if xs[middle] < x else (low, middle - 1)
    return False


@ensure(lambda xs, result: result >= 0)
def total_size(xs: list[int]) -> int:
    return sum(abs(x) for x in xs)


@require(lambda name: len(name) <= 5)
@ensure(lambda name, result: result.endswith(".py"))
def wrong_file_name(name: str) -> str:
    return name if ".py" in name else name + ".py"


@invariant(lambda self: 0 <= self.level <= self.size)
class Tank:
    size: int
    level: int

    @require(lambda size, level: 0 <= level <= size)
    def __init__(self, size: int, level: int) -> None:
        self.size, self.level = size, level

    @require(lambda amount: amount >= 0)
    @snapshot(lambda self: self.level, name="level")
    @ensure(lambda self, amount, result, OLD: self.level + result == OLD.level + amount)
    def fill(self, amount: int) -> int:
        spilled = max(0, self.level + amount - self.size)
        self.level += amount - spilled
        return spilled

    def wrong_evaporate(self) -> None:
        self.level -= self.size // 100_000
