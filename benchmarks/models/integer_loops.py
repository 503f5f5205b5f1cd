"""Integer loops without annotations, in the styles of code2inv, SV-COMP's loops and the NLA suite.

Each claim is true. None can be proved by unrolling, since an input without a bound decides how long it runs.
"""

from math import gcd

from icontract import ensure, require

from ruleproof import Nat, Nat1, choose

COIN = (False, True)


# Counters in step.


@ensure(lambda n, result: result == n)
def count_up(n: Nat) -> int:
    x = 0
    while x < n:
        x += 1
    return x


@ensure(lambda n, result: result == max(n, 0))
def count_up_from_any(n: int) -> int:
    x = 0
    while x < n:
        x += 1
    return x


@ensure(lambda n, result: result == n)
def pour(n: Nat) -> int:
    x, y = n, 0
    while x > 0:
        x, y = x - 1, y + 1
    return y


@ensure(lambda i, j, result: i != j or result == 0)
def down_together(i: Nat, j: int) -> int:
    x, y = i, j
    while x != 0:
        x, y = x - 1, y - 1
    return y


@ensure(lambda a, b, result: result == a + b)
def add_by_ones(a: int, b: Nat) -> int:
    while b > 0:
        a += 1
        b -= 1
    return a


@ensure(lambda n, result: result == 3 * n + 7)
def by_threes(n: Nat) -> int:
    total = 7
    for _ in range(n):
        total += 3
    return total


@require(lambda x, y: 0 <= x <= 10 and 0 <= y <= 10)
@ensure(lambda result: not (result[0] == 20 and result[1] == 0))
def tens(x: int, y: int, n: Nat) -> tuple[int, int]:
    for _ in range(n):
        x, y = x + 10, y + 10
    return x, y


@ensure(lambda result: result[0] >= result[1])
def ahead(n: Nat) -> tuple[int, int]:
    x, y = 1, 0
    while y < n:
        x, y = x + y, y + 1
    return x, y


@ensure(lambda n, result: result % 2 == 0 and n <= result <= n + 1)
def up_to_even(n: Nat) -> int:
    x = 0
    while x < n:
        x += 2
    return x


@ensure(lambda n, result: result == n % 2)
def parity(n: Nat) -> int:
    while n >= 2:
        n -= 2
    return n


@require(lambda low, high: low <= high)
@ensure(lambda low, high, result: result == (low + high + 1) // 2)
def meet(low: int, high: int) -> int:
    i, j = low, high
    while i < j:
        i, j = i + 1, j - 1
    return i


@ensure(lambda n, result: result == (n + 2) // 3)
def strides(n: Nat) -> int:
    count = 0
    for _ in range(0, n, 3):
        count += 1
    return count


# `choose` in the body.


@ensure(lambda n, result: result == 3 * n)
def either_split(n: Nat) -> int:
    a = b = i = 0
    while i < n:
        if choose(COIN):
            a, b = a + 1, b + 2
        else:
            a, b = a + 2, b + 1
        i += 1
    return a + b


@ensure(lambda n, result: 0 <= result < n)
def last_pick(n: Nat1) -> int:
    x = m = 0
    while x < n:
        if choose(COIN):
            m = x
        x += 1
    return m


@ensure(lambda n, result: -n <= result <= n and (result + n) % 2 == 0)
def random_walk(n: Nat) -> int:
    place = 0
    for _ in range(n):
        place += choose((-1, 1))
    return place


@ensure(lambda n, result: n <= result <= 6 * n)
def dice(n: Nat) -> int:
    total = 0
    for _ in range(n):
        total += choose(range(1, 7))
    return total


@ensure(lambda result: result == 1)
def locked(x: int, n: Nat) -> int:
    y, lock = x + 1, 0
    while x != y:
        if n == 0 or choose(COIN):
            lock, x = 1, y
        else:
            lock, x, y, n = 0, y, y + 1, n - 1
    return lock


@ensure(lambda result: result[0] <= result[1])
def two_speeds(n: Nat) -> tuple[int, int]:
    w = x = y = z = 0
    for _ in range(n):
        if choose(COIN):
            x, y = x + 1, y + 100
        elif x >= 4 and choose(COIN):
            x, y = x + 1, y + 1
        elif y > 10 * w and z >= 100 * x:
            w += 1
        z += 10
    return x, y


@ensure(lambda n, result: result <= n)
def nibble(n: Nat) -> int:
    bites = 0
    while n > 0:
        n -= choose((1, 2, 3))
        bites += 1
    return bites


# Resets.


@ensure(lambda n, result: 0 <= result <= n)
def wrap_at_n(n: Nat1, fuel: Nat) -> int:
    c = 0
    for _ in range(fuel):
        if choose(COIN):
            if c != n:
                c += 1
        elif c == n:
            c = 1
    return c


@ensure(lambda result: 0 <= result <= 40)
def wrap_at_forty(fuel: Nat) -> int:
    c = 0
    while fuel > 0:
        if choose(COIN):
            if c != 40:
                c += 1
        elif c == 40:
            c = 1
        fuel -= 1
    return c


@ensure(lambda ticks, result: result == (ticks // 60, ticks % 60))
def clock(ticks: Nat) -> tuple[int, int]:
    minutes = seconds = 0
    for _ in range(ticks):
        seconds += 1
        if seconds == 60:
            minutes, seconds = minutes + 1, 0
    return minutes, seconds


@ensure(lambda size, result: 0 <= result < size)
def ring(size: Nat1, steps: Nat) -> int:
    head = 0
    while steps:
        head = 0 if head + 1 == size else head + 1
        steps -= 1
    return head


@ensure(lambda n, result: result == (n % 2 == 0))
def toggle(n: Nat) -> bool:
    is_even = True
    for _ in range(n):
        is_even = not is_even
    return is_even


# Phases.


@ensure(lambda n, result: result == 2 * n)
def joins_halfway(n: Nat) -> int:
    x, y = 0, n
    while x < 2 * n:
        x += 1
        if x > n:
            y += 1
    return y


@ensure(lambda n, result: result == 0)
def up_then_down(n: Nat) -> int:
    height = 0
    for i in range(2 * n):
        height += 1 if i < n else -1
    return height


@require(lambda n: n >= 5000)
@ensure(lambda n, result: result == n)
def joins_late(n: int) -> int:
    x, y = 0, 5000
    while x < n:
        if x >= 5000:
            y += 1
        x += 1
    return y


@ensure(lambda n, fast, result: result == (2 * n if fast else n))
def by_mode(n: Nat, fast: bool) -> int:
    i = j = 0
    while i < n:
        i += 1
        j += 2 if fast else 1
    return j


@ensure(lambda result: result > 0)
def climbs_out(x: int, y: int) -> int:
    x = -abs(x) - 1
    while x < 0:
        x, y = x + y, y + 1
    return y


@ensure(lambda n, result: result == min(n, 1000))
def saturates(n: Nat) -> int:
    level = 0
    for _ in range(n):
        if level < 1000:
            level += 1
    return level


# Measures that are not one distance.


@ensure(lambda a, b, result: result == a + b)
def two_piles(a: Nat, b: Nat) -> int:
    moved = 0
    while a > 0 or b > 0:
        if a > 0 and (b == 0 or choose(COIN)):
            a -= 1
        else:
            b -= 1
        moved += 1
    return moved


@ensure(lambda result: result == (0, 0))
def odometer(high: Nat, low: Nat, refill: Nat) -> tuple[int, int]:
    while high > 0 or low > 0:
        if low > 0:
            low -= 1
        else:
            high, low = high - 1, refill
    return high, low


@ensure(lambda x, y, result: result == abs(x - y))
def approach(x: int, y: int) -> int:
    steps = 0
    while x != y:
        x += 1 if x < y else -1
        steps += 1
    return steps


@ensure(lambda n, result: 0 <= result <= n)
def halvings(n: Nat) -> int:
    count = 0
    while n > 1:
        n, count = n // 2, count + 1
    return count


# `break`, nesting, and one loop after another.


@ensure(lambda n, result: result == 2 * max(n, 0))
def until_break(n: int) -> int:
    i = twice = 0
    while True:
        if i >= n:
            break
        i, twice = i + 1, twice + 2
    return twice


@ensure(lambda n, m, result: result == 0)
def there_and_back(n: Nat, m: Nat) -> int:
    k = 0
    for _ in range(n):
        k += 1
    for _ in range(m):
        k += 1
    for _ in range(n + m):
        assert k > 0
        k -= 1
    return k


@ensure(lambda n, result: result >= n)
def triangle_at_least(n: Nat) -> int:
    k = i = 0
    while i < n:
        j = i
        while j < n:
            j, k = j + 1, k + 1
        i += 1
    return k


@ensure(lambda rows, columns, result: result == rows * columns)
def grid(rows: Nat, columns: Nat) -> int:
    cells = 0
    for _row in range(rows):
        for _column in range(columns):
            cells += 1
    return cells


# Polynomials.


@ensure(lambda n, result: 2 * result == n * (n + 1))
def gauss(n: Nat) -> int:
    total = 0
    for i in range(n + 1):
        total += i
    return total


@ensure(lambda n, result: 6 * result == n * (n + 1) * (2 * n + 1))
def squares(n: Nat) -> int:
    total = i = 0
    while i < n:
        i += 1
        total += i * i
    return total


@ensure(lambda n, result: result == n * n * n)
def cube_by_differences(n: Nat) -> int:
    i, x, y, z = 0, 0, 1, 6
    while i < n:
        i, x, y, z = i + 1, x + y, y + z, z + 6
    return x


@ensure(lambda n, result: result * result <= n < (result + 1) * (result + 1))
def root_by_odd_numbers(n: Nat) -> int:
    root, square, odd = 0, 1, 1
    while square <= n:
        root, odd = root + 1, odd + 2
        square += odd
    return root


@ensure(lambda a, b, result: a == result[0] * b + result[1] and 0 <= result[1] < b)
def divide(a: Nat, b: Nat1) -> tuple[int, int]:
    q, r = 0, a
    while r >= b:
        q, r = q + 1, r - b
    return q, r


@ensure(lambda a, b, result: result == a * b)
def peasant(a: Nat, b: Nat) -> int:
    x, y, z = a, b, 0
    while y != 0:
        if y % 2 == 1:
            z += x
        x, y = 2 * x, y // 2
    return z


@ensure(lambda a, b, result: result[0] == result[1] * a + result[2] * b)
def bezout(a: Nat1, b: Nat1) -> tuple[int, int, int]:
    x, y, p, q, r, s = a, b, 1, 0, 0, 1
    while x != y:
        if x > y:
            x, p, r = x - y, p - q, r - s
        else:
            y, q, s = y - x, q - p, s - r
    return x, p, r


@ensure(lambda a, b, result: result == gcd(a, b))
def euclid(a: Nat, b: Nat) -> int:
    while b != 0:
        a, b = b, a % b
    return a


@ensure(lambda n, result: result == 2**n)
def doubling(n: Nat) -> int:
    power = 1
    for _ in range(n):
        power *= 2
    return power


@ensure(lambda a, b, result: result == gcd(a, b))
def subtractions(a: Nat1, b: Nat1) -> int:
    while a != b:
        if a > b:
            a -= b
        else:
            b -= a
    return a


@ensure(lambda n, result: result * result <= n < (result + 1) * (result + 1))
def root_by_halving(n: Nat) -> int:
    low, high = 0, n + 1
    while high - low > 1:
        middle = (low + high) // 2
        if middle * middle <= n:
            low = middle
        else:
            high = middle
    return low


@ensure(lambda n, result: result * result <= n < (result + 1) * (result + 1))
def root_by_counting(n: Nat) -> int:
    root = 0
    while (root + 1) * (root + 1) <= n:
        root += 1
    return root


@ensure(lambda n, result: 4 * result == n * n * (n + 1) * (n + 1))
def cubes(n: Nat) -> int:
    total = 0
    for i in range(1, n + 1):
        total += i * i * i
    return total


@ensure(lambda n, result: result == n * n)
def odd_numbers(n: Nat) -> int:
    total = 0
    for odd in range(1, 2 * n, 2):
        total += odd
    return total


@ensure(lambda a, b, result: result[0] * b + result[1] == a and 0 <= result[1] < b)
def divide_by_counting(a: Nat, b: Nat1) -> tuple[int, int]:
    q, r, left = 0, 0, a
    while left != 0:
        if r + 1 == b:
            q, r = q + 1, 0
        else:
            r += 1
        left -= 1
    return q, r


@ensure(lambda n, result: 2 * result == n * (n - 1))
def handshakes(n: Nat) -> int:
    count = 0
    for i in range(n):
        for _ in range(i):
            count += 1
    return count


@ensure(lambda result: result >= 1)
def factorial_is_positive(n: Nat) -> int:
    product = 1
    while n > 1:
        product, n = product * n, n - 1
    return product


@ensure(lambda n, result: result >= n - 1)
def fibonacci_grows(n: Nat) -> int:
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


@ensure(lambda n, result: 0 <= result <= n and (n - result) % 9 == 0)
def digit_sum(n: Nat) -> int:
    total = 0
    while n > 0:
        total, n = total + n % 10, n // 10
    return total


@ensure(lambda n, result: n <= result < 2 * n)
def next_power_of_two(n: Nat1) -> int:
    power = 1
    while power < n:
        power *= 2
    return power


@ensure(lambda a, b, result: result == a * b)
def multiply_with_signs(a: int, b: int) -> int:
    product = 0
    while b != 0:
        if b > 0:
            product, b = product + a, b - 1
        else:
            product, b = product - a, b + 1
    return product


@ensure(lambda size, result: result[0] + result[1] == size and min(result) >= 0)
def pool(size: Nat, requests: Nat) -> tuple[int, int]:
    free, used = size, 0
    for _ in range(requests):
        if free > 0 and choose(COIN):
            free, used = free - 1, used + 1
        elif used > 0:
            free, used = free + 1, used - 1
    return free, used


# Mixed styles: protocols, amortized costs, and more arithmetic.


@ensure(lambda result: result[0] == result[1])
def stays_level(n: Nat) -> tuple[int, int]:
    x = y = z = 0
    w = 1
    for _ in range(n):
        if w:
            x, w = x + 1, 0 if w else 1
        if not z:
            y, z = y + 1, 1
    return x, y


@ensure(lambda flag, result: not flag or result[0] == result[1])
def parity_in_step(n: Nat, flag: bool) -> tuple[int, int]:
    a = b = 0
    i, j = (0 if flag else 1), 1
    for _ in range(n):
        a, b = a + 1, b + j - i
        i += 2
        j += 2 if i % 2 == 0 else 1
    return a, b


@ensure(lambda result: result >= 1)
def swap_and_add(n: Nat) -> int:
    x = y = 1
    while n > 0 and choose(COIN):
        x, y, n = x + y, x + y, n - 1
    return y


@ensure(lambda result: result[0] <= 1 and result[0] * result[1] == 0)
def readers_and_writers(steps: Nat) -> tuple[int, int]:
    writers = readers = 0
    for _ in range(steps):
        move = choose(range(4))
        if move == 0 and writers == 0:
            readers += 1
        elif move == 1 and readers > 0:
            readers -= 1
        elif move == 2 and readers == 0 and writers == 0:
            writers += 1
        elif move == 3 and writers > 0:
            writers -= 1
    return writers, readers


@ensure(lambda caches, result: result[0] <= 1 and sum(result) == caches)
def cache_protocol(caches: Nat1, steps: Nat) -> tuple[int, int, int]:
    dirty, valid, invalid = 0, 0, caches
    for _ in range(steps):
        if invalid >= 1 and choose(COIN):
            dirty, valid, invalid = 0, valid + 1, invalid + dirty - 1
        elif valid >= 1 or invalid >= 1:
            dirty, valid, invalid = 1, 0, invalid + valid + dirty - 1
    return dirty, valid, invalid


@ensure(lambda n, result: result == 91 if n <= 100 else result == n - 10)
def ninety_one(n: int) -> int:
    calls = 1
    while calls > 0:
        if n > 100:
            n, calls = n - 10, calls - 1
        else:
            n, calls = n + 11, calls + 1
    return n


@ensure(lambda n, result: result == 0)
def three_phases(n: Nat) -> int:
    y = 0
    for x in range(3 * n):
        if x < n:
            y += 2
        elif x < 2 * n:
            y -= 3
        else:
            y += 1
    return y


@ensure(lambda n, result: result == n // 2)
def every_second(n: Nat) -> int:
    count = 0
    for i in range(n):
        if i % 2 == 1:
            count += 1
    return count


@ensure(lambda result: result % 4 == 0)
def multiples_of_four(n: Nat) -> int:
    x = 0
    while x < n:
        x += 4 * choose((1, 2, 5))
    return x


@require(lambda x, y: x < y)
@ensure(lambda y, result: result[0] >= result[1] >= y)
def chase(x: int, y: int) -> tuple[int, int]:
    while x < y:
        x += 3
        y += choose((0, 1, 2))
    return x, y


@ensure(lambda x, y, result: result == min(x, y))
def smaller_by_countdown(x: Nat, y: Nat) -> int:
    least = 0
    while x > 0 and y > 0:
        x, y, least = x - 1, y - 1, least + 1
    return least


@ensure(lambda result: 0 <= result[0] < 24 and 0 <= result[1] < 60 and 0 <= result[2] < 60)
def wall_clock(ticks: Nat) -> tuple[int, int, int]:
    h = m = s = 0
    while ticks > 0:
        ticks, s = ticks - 1, s + 1
        if s == 60:
            s, m = 0, m + 1
            if m == 60:
                m, h = 0, (h + 1) % 24
    return h, m, s


@ensure(lambda width, result: 0 <= result <= width)
def bounce(width: Nat1, steps: Nat) -> int:
    place, speed = 0, 1
    for _ in range(steps):
        place += speed
        if place in (0, width):
            speed = -speed
    return place


@require(lambda dx, dy: dy <= dx)
@ensure(lambda dy, result: result == dy)
def line(dx: Nat1, dy: Nat) -> int:
    y, error = 0, 2 * dy - dx
    for _ in range(dx):
        if error < 0:
            error += 2 * dy
        else:
            y, error = y + 1, error + 2 * (dy - dx)
    return y


@ensure(lambda a, b, result: result[0] * b + result[1] == a and 0 <= result[1] < b)
def divide_by_doubling(a: Nat, b: Nat1) -> tuple[int, int]:
    q, r = 0, a
    while r >= b:
        times, part = 1, b
        while r >= 2 * part:
            times, part = 2 * times, 2 * part
        q, r = q + times, r - part
    return q, r


@ensure(lambda a, b, result: result[0] * result[1] == 2 * a * b and result[0] == gcd(a, b))
def common_multiple(a: Nat1, b: Nat1) -> tuple[int, int]:
    x, y, u, v = a, b, b, a
    while x != y:
        if x > y:
            x, v = x - y, v + u
        else:
            y, u = y - x, u + v
    return x, u + v


@ensure(lambda base, n, result: result * (base - 1) == base**n - 1)
def geometric(base: Nat1, n: Nat) -> int:
    total, power = 0, 1
    for _ in range(n):
        total, power = total + power, power * base
    return total


@ensure(lambda n, result: result**3 <= n < (result + 1) ** 3)
def cube_root(n: Nat) -> int:
    root = 0
    while (root + 1) ** 3 <= n:
        root += 1
    return root


@ensure(lambda a, step, n, result: 2 * result == n * (2 * a + (n - 1) * step))
def arithmetic_series(a: int, step: int, n: Nat) -> int:
    total, term = 0, a
    for _ in range(n):
        total, term = total + term, term + step
    return total


@ensure(lambda a, b, c, result: result == a * b * c)
def box(a: Nat, b: Nat, c: Nat) -> int:
    cells = 0
    for _i in range(a):
        for _j in range(b):
            for _k in range(c):
                cells += 1
    return cells


@ensure(lambda n, result: result == n)
def shared_counter(n: Nat) -> int:
    i = work = 0
    while i < n:
        i, work = i + 1, work + 1
        while i < n and choose(COIN):
            i, work = i + 1, work + 1
    return work


@ensure(lambda n, result: result <= 2 * n)
def amortized(n: Nat) -> int:
    height = cost = 0
    for _ in range(n):
        while height > 0 and choose(COIN):
            height, cost = height - 1, cost + 1
        height, cost = height + 1, cost + 1
    return cost


@ensure(lambda n, result: result[0] % 2 == 1 and result[0] * result[1] == n)
def odd_part(n: Nat1) -> tuple[int, int]:
    power = 1
    while n % 2 == 0:
        n, power = n // 2, power * 2
    return n, power


@ensure(lambda n, result: 2**result <= n < 2 ** (result + 1))
def logarithm(n: Nat1) -> int:
    bits, power = 0, 1
    while 2 * power <= n:
        bits, power = bits + 1, 2 * power
    return bits


@ensure(lambda amount, result: 25 * result[0] + 10 * result[1] + result[2] == amount and result[1] <= 2)
def change(amount: Nat) -> tuple[int, int, int]:
    quarters = dimes = 0
    while amount >= 25:
        amount, quarters = amount - 25, quarters + 1
    while amount >= 10:
        amount, dimes = amount - 10, dimes + 1
    return quarters, dimes, amount
