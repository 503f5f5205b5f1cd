"""Textbook machines whose states have no greatest size. Each is right, and has a planted fault."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from icontract import ensure, invariant, require, snapshot

from ruleproof import Machine, Map, Nat, Nat1, fault, loop_invariant


@dataclass
class Bank:
    balances: dict[str, int] = field(default_factory=lambda: {"mint": 100})

    @require(lambda self, name: name not in self.balances)
    def open(self, name: str) -> None:
        self.balances[name] = 0

    @require(lambda self, source, target: source in self.balances and target in self.balances)
    @require(lambda self, source, amount: amount <= self.balances.get(source, 0))
    def transfer(self, source: str, target: str, amount: Nat1) -> None:
        self.balances[source] -= amount
        self.balances[target] += amount

    @require(lambda self, name: self.balances.get(name) == 0)
    def close(self, name: str) -> None:
        del self.balances[name]


def no_overdraft(bank: Bank) -> bool:
    return all(each >= 0 for each in bank.balances.values())


def money_is_conserved(bank: Bank) -> bool:
    return sum(bank.balances.values()) == 100


bank = Machine(
    initial=Bank(),
    operations=[Bank.open, Bank.transfer, Bank.close],
    invariants=[no_overdraft, money_is_conserved],
)


@fault(replaces=Bank.transfer, breaks=[bank])
def reads_both_balances_first(self, source, target, amount):
    self.balances[source], self.balances[target] = (
        self.balances[source] - amount,
        self.balances[target] + amount,
    )


@dataclass(frozen=True)
class Library:
    shelf: frozenset[int]
    members: frozenset[str]
    loans: Map[int, str]


@require(lambda state, book: book not in state.shelf and book not in state.loans)
def buy(state: Library, book: int) -> Library:
    return replace(state, shelf=state.shelf | {book})


def enrol(state: Library, member: str) -> Library:
    return replace(state, members=state.members | {member})


@require(lambda state, book, member: book in state.shelf and member in state.members)
def lend(state: Library, book: int, member: str) -> Library:
    return replace(state, shelf=state.shelf - {book}, loans=state.loans | {book: member})


@require(lambda state, book: book in state.loans)
def take_back(state: Library, book: int) -> Library:
    loans = Map({each: member for each, member in state.loans.items() if each != book})
    return replace(state, shelf=state.shelf | {book}, loans=loans)


@require(lambda state, member: member not in state.loans.values())
def leave(state: Library, member: str) -> Library:
    return replace(state, members=state.members - {member})


def lent_books_are_off_the_shelf(state: Library) -> bool:
    return all(book not in state.shelf for book in state.loans)


def borrowers_are_members(state: Library) -> bool:
    return all(each in state.members for each in state.loans.values())


library = Machine(
    initial=Library(frozenset(), frozenset(), Map()),
    operations=[buy, enrol, lend, take_back, leave],
    invariants=[lent_books_are_off_the_shelf, borrowers_are_members],
)


@fault(replaces=take_back, breaks=[library])
def forgets_to_end_the_loan(state, book):
    return replace(state, shelf=state.shelf | {book})


@dataclass(frozen=True)
class Birthdays:
    known: frozenset[str]
    dates: Map[str, int]


@require(lambda book, name: name not in book.known)
def add_birthday(book: Birthdays, name: str, date: int) -> Birthdays:
    return Birthdays(book.known | {name}, book.dates | {name: date})


@require(lambda book, name: name in book.known)
def find_birthday(book: Birthdays, name: str) -> tuple[Birthdays, int]:
    return book, book.dates[name]


@ensure(lambda book, result: result[1] <= book.known)
def remind(book: Birthdays, today: int) -> tuple[Birthdays, frozenset[str]]:
    return book, frozenset(name for name, date in book.dates.items() if date == today)


birthdays = Machine(
    initial=Birthdays(frozenset(), Map()),
    operations=[add_birthday, find_birthday, remind],
    invariants=[lambda book: book.known == book.dates.dom],
)


@fault(replaces=add_birthday, breaks=[birthdays])
def takes_zero_for_no_date(book, name, date):
    return Birthdays(book.known | {name}, book.dates | {name: date} if date else book.dates)


@invariant(lambda self: all(self.owners.get(number) == name for name, number in self.numbers.items()))
@dataclass
class Directory:
    numbers: dict[str, int] = field(default_factory=dict)
    owners: dict[int, str] = field(default_factory=dict)

    @require(lambda self, name, number: name not in self.numbers and number not in self.owners)
    def connect(self, name: str, number: int) -> None:
        self.numbers[name] = number
        self.owners[number] = name

    @require(lambda self, name: name in self.numbers)
    def disconnect(self, name: str) -> None:
        del self.owners[self.numbers.pop(name)]


def no_shared_number(state: Directory, a: str, b: str) -> bool:
    return a == b or a not in state.numbers or state.numbers[a] != state.numbers.get(b)


def each_number_has_its_owner(state: Directory) -> bool:
    return all(state.numbers.get(name) == number for number, name in state.owners.items())


directory = Machine(
    initial=Directory(),
    operations=[Directory.connect, Directory.disconnect],
    invariants=[no_shared_number, each_number_has_its_owner],
)


@fault(replaces=Directory.disconnect, breaks=[directory])
def keeps_the_number_taken(self, name):
    del self.numbers[name]


@dataclass
class Locks:
    readers: set[tuple[int, int]] = field(default_factory=set)
    writers: dict[int, int] = field(default_factory=dict)

    @require(lambda self, resource: resource not in self.writers)
    def read(self, resource: int, process: int) -> None:
        self.readers.add((resource, process))

    @require(lambda self, resource: resource not in self.writers)
    def write(self, resource: int, process: int) -> bool:
        if any(held == resource for held, _ in self.readers):
            return False
        self.writers[resource] = process
        return True

    def release(self, resource: int, process: int) -> None:
        self.readers.discard((resource, process))
        if self.writers.get(resource) == process:
            del self.writers[resource]


def writers_are_alone(state: Locks) -> bool:
    return all(resource not in state.writers for resource, _ in state.readers)


locks = Machine(
    initial=Locks(), operations=[Locks.read, Locks.write, Locks.release], invariants=[writers_are_alone]
)


@fault(replaces=Locks.write, breaks=[locks])
def looks_only_at_its_own_lock(self, resource, process):
    if (resource, process) in self.readers:
        return False
    self.writers[resource] = process
    return True


@dataclass(frozen=True)
class Tickets:
    waiting: tuple[int, ...]
    issued: Nat
    served: Nat


def take_ticket(state: Tickets) -> Tickets:
    return Tickets((*state.waiting, state.issued), state.issued + 1, state.served)


@require(lambda state: len(state.waiting) > 0)
@ensure(lambda state, result: result[1] == state.served)
def serve(state: Tickets) -> tuple[Tickets, int]:
    return Tickets(state.waiting[1:], state.issued, state.served + 1), state.waiting[0]


def tickets_are_consecutive(state: Tickets) -> bool:
    return all(ticket == state.served + at for at, ticket in enumerate(state.waiting))


tickets = Machine(
    initial=Tickets((), 0, 0),
    operations=[take_ticket, serve],
    invariants=[tickets_are_consecutive, lambda state: state.served + len(state.waiting) == state.issued],
)


@fault(replaces=take_ticket, breaks=[tickets])
def jumps_the_queue(state):
    return Tickets((state.issued, *state.waiting), state.issued + 1, state.served)


@dataclass
class Queue:
    front: list[int] = field(default_factory=list)
    back: list[int] = field(default_factory=list)
    model: list[int] = field(default_factory=list)

    def put(self, item: int) -> None:
        self.back.append(item)
        self.model.append(item)

    @require(lambda self: len(self.model) > 0)
    @snapshot(lambda self: self.model[0], name="first")
    @ensure(lambda OLD, result: result == OLD.first)
    def get(self) -> int:
        if not self.front:
            self.front, self.back = self.back[::-1], []
        self.model.pop(0)
        return self.front.pop()


queue = Machine(
    initial=Queue(),
    operations=[Queue.put, Queue.get],
    invariants=[lambda q: q.front[::-1] + q.back == q.model],
)


@fault(replaces=Queue.get, breaks=[queue])
def does_not_reverse(self):
    if not self.front:
        self.front, self.back = self.back, []
    self.model.pop(0)
    return self.front.pop()


@dataclass
class Cache:
    capacity: Nat1
    values: dict[int, int] = field(default_factory=dict)
    recent: list[int] = field(default_factory=list)

    def put(self, key: int, value: int) -> None:
        if key in self.values:
            self.recent.remove(key)
        elif len(self.recent) == self.capacity:
            del self.values[self.recent.pop(0)]
        self.recent.append(key)
        self.values[key] = value

    def grow(self) -> None:
        self.capacity += 1


def keys_are_listed(cache: Cache) -> bool:
    return all(key in cache.recent for key in cache.values)


def listed_keys_have_values(cache: Cache) -> bool:
    return all(key in cache.values for key in cache.recent)


def no_key_is_listed_twice(cache: Cache) -> bool:
    return all(cache.recent[i] != cache.recent[j] for j in range(len(cache.recent)) for i in range(j))


cache = Machine(
    initial=Cache(1),
    operations=[Cache.put, Cache.grow],
    invariants=[
        keys_are_listed,
        listed_keys_have_values,
        no_key_is_listed_twice,
        lambda cache: len(cache.recent) <= cache.capacity,
    ],
)


@fault(replaces=Cache.put, breaks=[cache])
def keeps_the_evicted_value(self, key, value):
    if key in self.values:
        self.recent.remove(key)
    elif len(self.recent) == self.capacity:
        self.recent.pop(0)
    self.recent.append(key)
    self.values[key] = value


Scopes = tuple[Map[str, Nat], ...]


def enter_block(scopes: Scopes) -> Scopes:
    return (*scopes, Map())


@require(lambda scopes: len(scopes) > 1)
def leave_block(scopes: Scopes) -> Scopes:
    return scopes[:-1]


@ensure(lambda name, result: name in result[-1])
def declare(scopes: Scopes, name: str) -> Scopes:
    return (*scopes[:-1], scopes[-1] | {name: len(scopes) - 1})


def names_know_their_level(scopes: Scopes) -> bool:
    return all(level == at for at, scope in enumerate(scopes) for level in scope.values())


symbols = Machine(
    initial=(Map(),),
    operations=[enter_block, leave_block, declare],
    invariants=[names_know_their_level, lambda scopes: len(scopes) > 0],
)


@fault(replaces=enter_block, breaks=[symbols])
def copies_the_outer_block(scopes):
    return (*scopes, scopes[-1])


@dataclass
class Allocator:
    free: list[int] = field(default_factory=list)
    used: set[int] = field(default_factory=set)
    top: Nat = 0

    @snapshot(lambda self: set(self.used), name="used")
    @ensure(lambda self, OLD, result: result in self.used and result not in OLD.used)
    def allocate(self) -> int:
        if self.free:
            block = self.free.pop()
        else:
            block, self.top = self.top, self.top + 1
        self.used.add(block)
        return block

    @require(lambda self, block: block in self.used)
    def release(self, block: int) -> None:
        self.used.remove(block)
        self.free.append(block)


def blocks_are_below_the_top(state: Allocator) -> bool:
    return all(each < state.top for each in state.used) and all(each < state.top for each in state.free)


def free_blocks_are_unused(state: Allocator) -> bool:
    return all(each not in state.used for each in state.free)


def no_block_is_free_twice(state: Allocator) -> bool:
    return all(state.free[i] != state.free[j] for j in range(len(state.free)) for i in range(j))


allocator = Machine(
    initial=Allocator(),
    operations=[Allocator.allocate, Allocator.release],
    invariants=[
        blocks_are_below_the_top,
        free_blocks_are_unused,
        no_block_is_free_twice,
        lambda state: len(state.used) + len(state.free) == state.top,
    ],
)


@fault(replaces=Allocator.release, breaks=[allocator])
def leaks(self, block):
    self.used.remove(block)


@dataclass
class Warehouse:
    stock: Counter[str] = field(default_factory=Counter)
    reserved: Counter[str] = field(default_factory=Counter)

    def receive(self, item: str, count: Nat1) -> None:
        self.stock[item] += count

    @require(lambda self, item: self.reserved[item] < self.stock[item])
    def reserve(self, item: str) -> None:
        self.reserved[item] += 1

    @require(lambda self, item: self.reserved[item] > 0)
    def ship(self, item: str) -> None:
        self.reserved[item] -= 1
        self.stock[item] -= 1


def reserved_items_are_in_stock(state: Warehouse, item: str) -> bool:
    return 0 <= state.reserved[item] <= state.stock[item]


warehouse = Machine(
    initial=Warehouse(),
    operations=[Warehouse.receive, Warehouse.reserve, Warehouse.ship],
    invariants=[reserved_items_are_in_stock],
)


@fault(replaces=Warehouse.ship, breaks=[warehouse])
def keeps_the_reservation(self, item):
    self.stock[item] -= 1


@dataclass(frozen=True)
class Node:
    left: Node | None
    key: int
    right: Node | None


def size(tree: Node | None) -> Nat:
    return 0 if tree is None else size(tree.left) + 1 + size(tree.right)


@ensure(lambda tree, result: size(result) == size(tree) + 1)
def inserted(tree: Node | None, key: int) -> Node:
    if tree is None:
        return Node(None, key, None)
    if key < tree.key:
        return Node(inserted(tree.left, key), tree.key, tree.right)
    return Node(tree.left, tree.key, inserted(tree.right, key))


@dataclass(frozen=True)
class Index:
    root: Node | None
    count: int


def insert(index: Index, key: int) -> Index:
    return Index(inserted(index.root, key), index.count + 1)


index = Machine(
    initial=Index(None, 0), operations=[insert], invariants=[lambda index: size(index.root) == index.count]
)


@fault(replaces=insert, breaks=[index])
def skips_the_key_of_the_root(index, key):
    is_known = index.root is not None and index.root.key == key
    return Index(index.root if is_known else inserted(index.root, key), index.count + 1)


@dataclass
class Log:
    entries: list[int] = field(default_factory=list)
    total: int = 0

    def add_all(self, amounts: tuple[Nat, ...]) -> None:
        for each in amounts:
            loop_invariant(self.total == sum(self.entries) >= 0)
            self.entries.append(each)
            self.total += each


log = Machine(
    initial=Log(), operations=[Log.add_all], invariants=[lambda log: log.total == sum(log.entries) >= 0]
)


@fault(replaces=Log.add_all, breaks=[log])
def counts_the_last_amount_only(self, amounts):
    self.entries.extend(amounts)
    self.total += amounts[-1] if amounts else 0
