"""Classes with a `__new__` that makes an instance, subclasses of built-in classes among them."""

from icontract import DBC, ensure, require


class Positive(int):
    @require(lambda value: value > 0)
    def __new__(cls, value: int) -> "Positive":
        return super().__new__(cls, value)

    @ensure(lambda self, result: result > self)
    def holds_double(self) -> "Positive":
        return Positive(self + self)

    @ensure(lambda result: True)
    def fails_before(self) -> "Positive":
        return Positive(self - 1)

    @ensure(lambda result: True)
    def fails_as_a_sum_is_a_plain_int(self) -> "Positive":
        return self + 1


class Name(DBC, str):
    def __new__(cls, text: str) -> "Name":
        if not text:
            raise ValueError
        return str.__new__(cls, text)


class Pair(tuple):
    @require(lambda low, high: low <= high)
    def __new__(cls, low: int, high: int) -> "Pair":
        return tuple.__new__(cls, (low, high))

    @property
    def width(self) -> int:
        return self[1] - self[0]


class Halved(int):
    def __new__(cls, value: int) -> "Halved":
        return int.__new__(cls, value // 2)


class Odd(int):
    def __add__(self, other):
        return 1


@ensure(lambda result: result >= 0)
def holds_share(total: Positive, parts: Positive | None) -> int:
    return total // (parts or 1)


@ensure(lambda result: result > 0)
def fails_share(total: Positive, parts: Positive) -> int:
    return total // parts


@ensure(lambda result: result)
def holds_class(n: Positive) -> bool:
    return isinstance(n, int) and type(n) is Positive and type(-n) is int


@ensure(lambda result: result is int)
def unproved_class_of_the_greatest(n: Positive) -> type:
    return type(max(n, 0))


@ensure(lambda result: result is int)
def fails_class_of_an_item(n: Positive) -> type:
    return type([n][0])


@ensure(lambda result: result is str)
def unproved_class_of_a_partition(name: Name) -> type:
    return type(name.partition(name + "x")[0])


@ensure(lambda result: len(result) == 1)
def holds_initial(name: Name) -> str:
    return name[0]


@ensure(lambda result: result)
def fails_prefix(name: Name) -> bool:
    return not name.startswith("a")


@require(lambda n: n >= 0)
@ensure(lambda n, result: result == 2 * n)
def holds_pair(n: int) -> int:
    low, high = pair = Pair(0, n)
    return pair.width + high - low


@ensure(lambda n, result: result == n // 2)
def holds_halved(n: int) -> int:
    return Halved(n)


@ensure(lambda n, result: result == n + 1)
def unproved_with_its_own_operator(n: int) -> int:
    return Odd(n) + 1


class Account:
    balance: int

    @require(lambda balance: balance >= 0)
    def __new__(cls, balance: int) -> "Account":
        made = super().__new__(cls)
        made.balance = balance
        return made

    def __init__(self, balance: int) -> None:
        self.balance += 1


@ensure(lambda n, result: result == abs(n) + 1)
def holds_new_then_init(n: int) -> int:
    return Account(abs(n)).balance


@ensure(lambda result: True)
def fails_precondition_of_new(n: int) -> int:
    return Account(n).balance


@ensure(lambda result: result >= 1)
def unrefuted_as_an_input(account: Account) -> int:
    return account.balance
