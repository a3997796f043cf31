"""Numeric work on one row, from six fields. Each takes a dialect.

Row programs were tuned on those in TUNED, and never on those in UNTUNED.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Workload(NamedTuple):
    body: Callable[..., Any]
    inputs: list[Any]
    # What the body captures, for plain_loops.cc.
    shared: tuple[Any, ...] = ()


def normal(*shape: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def uniform(low: float, high: float, *shape: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).uniform(low, high, shape).astype(np.float32)


def integers(high: int, *shape: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).integers(0, high, shape, dtype=np.int32)


def repeat(m: Any, times: int, step: Callable[[Any], Any], state: Any) -> Any:
    return m.loop(lambda i, _: i < times, lambda i, x: (i + 1, step(x)), (0, state))[1]


def bond_yield(m: Any) -> Workload:
    years = np.arange(1, 21, dtype=np.float32)

    def body(coupon: Any, price: Any) -> Any:
        flows = coupon + np.float32(years == 20)

        def newton(rate: Any) -> Any:
            worth = flows * m.exp(-rate * years)
            return rate + (m.sum(worth) - price) / m.sum(worth * years)

        return repeat(m, 6, newton, coupon)

    return Workload(body, [uniform(0.01, 0.08, 8192), uniform(0.8, 1.2, 8192, seed=1)])


def asian_option(m: Any) -> Workload:
    def body(shocks: Any) -> Any:
        path = 100 * m.exp(m.cumsum(0.0002 + 0.02 * shocks))
        return m.maximum(m.mean(path) - 100, 0.0)

    return Workload(body, [normal(8192, 64)])


def drawdown(m: Any) -> Workload:
    def body(returns: Any) -> Any:
        wealth = m.cumsum(returns)
        return m.max(m.scan(m.maximum, wealth, wealth[0]) - wealth)

    return Workload(body, [normal(4096, 100)])


def value_at_risk(m: Any) -> Workload:
    scenarios = normal(12, 100, seed=1)
    return Workload(
        lambda weights: m.mean(m.top_k((weights[None] @ scenarios)[0], 5)),
        [normal(4096, 12)],
        (scenarios,),
    )


def kepler_orbit(m: Any) -> Workload:
    def body(mean: Any, eccentricity: Any) -> Any:
        def miss(angle: Any) -> Any:
            return angle - eccentricity * m.sin(angle) - mean

        def newton(angle: Any) -> Any:
            return (angle - miss(angle) / (1 - eccentricity * m.cos(angle)),)

        (angle,) = m.loop(lambda angle: m.abs(miss(angle)) > 1e-5, newton, (mean,))
        return m.stack([m.cos(angle) - eccentricity, m.sin(angle)])

    return Workload(body, [uniform(0, 6, 20000), uniform(0, 0.6, 20000, seed=1)])


def gravity(m: Any) -> Workload:
    def body(places: Any, masses: Any) -> Any:
        gaps = places[None] - places[:, None]
        squares = m.sum(gaps * gaps, 2) + 0.1
        return m.sum(gaps * (masses / (squares * m.sqrt(squares)))[:, :, None], 1)

    return Workload(body, [normal(4096, 8, 3), uniform(1, 2, 4096, 8)])


def heat_rod(m: Any) -> Workload:
    def body(heat: Any, rate: Any) -> Any:
        return repeat(
            m, 20, lambda u: u + rate * (m.roll(u, 1, 0) + m.roll(u, -1, 0) - 2 * u), heat
        )

    return Workload(body, [normal(2048, 64), uniform(0.1, 0.4, 2048)])


def spring_forces(m: Any) -> Workload:
    def energy(points: Any) -> Any:
        links = points[1:] - points[:-1]
        return m.sum((m.sqrt(m.sum(links * links, 1)) - 1) ** 2)

    return Workload(lambda points: m.gradient(energy, points), [normal(8192, 10, 3)])


def rotate_points(m: Any) -> Workload:
    def body(quaternion: Any, point: Any) -> Any:
        unit = quaternion / m.sqrt(m.sum(quaternion * quaternion))
        turn = 2 * m.cross(unit[1:], point)
        return point + unit[0] * turn + m.cross(unit[1:], turn)

    return Workload(body, [normal(50000, 4), normal(50000, 3, seed=1)])


def ray_spheres(m: Any) -> Workload:
    centres = normal(24, 3, seed=1) * 3

    def body(origin: Any, direction: Any) -> Any:
        gaps = centres - origin
        along = m.sum(gaps * direction, 1) / m.sqrt(m.sum(direction * direction))
        inside = 1 - m.sum(gaps * gaps, 1) + along * along
        return m.min(m.where(inside > 0, along - inside, 100.0))

    return Workload(body, [normal(16384, 3), normal(16384, 3, seed=2)], (centres,))


def great_circle(m: Any) -> Workload:
    def body(a: Any, b: Any) -> Any:
        half = m.sin((b - a) / 2) ** 2
        chord = half[0] + m.cos(a[0]) * m.cos(b[0]) * half[1]
        return 12742 * m.atan2(m.sqrt(chord), m.sqrt(1 - chord))

    return Workload(body, [uniform(-1, 1, 50000, 2), uniform(-1, 1, 50000, 2, seed=1)])


def bilinear_sample(m: Any) -> Workload:
    texture = normal(64 * 64, 4, seed=1)

    def body(place: Any) -> Any:
        corner = m.floor(place)
        u, v = (place - corner)[0], (place - corner)[1]
        first = m.cast(corner[0] * 64 + corner[1], "int32")
        texels = m.take(texture, first + np.array([0, 1, 64, 65], np.int32))
        return m.sum(
            texels * m.stack([(1 - u) * (1 - v), (1 - u) * v, u * (1 - v), u * v])[:, None], 0
        )

    return Workload(body, [uniform(0, 62, 32768, 2)], (texture,))


def fir_filter(m: Any) -> Workload:
    taps = normal(9, seed=1)
    return Workload(
        lambda x: sum(tap * x[i : i + 120] for i, tap in enumerate(taps.tolist())),
        [normal(4096, 128)],
        (taps,),
    )


def smoothing(m: Any) -> Workload:
    def body(signal: Any, weight: Any) -> Any:
        return m.scan(lambda level, x: level + weight * (x - level), signal, signal[0])

    return Workload(body, [normal(4096, 128), uniform(0.1, 0.9, 4096)])


def band_powers(m: Any) -> Workload:
    angles = np.outer(np.arange(64), np.arange(16)) * 2 * np.pi / 64
    cosines, sines = np.float32(np.cos(angles)), np.float32(np.sin(angles))
    taper = np.float32(np.hanning(64))

    def body(frame: Any) -> Any:
        x = (frame * taper)[None]
        return m.log((x @ cosines) ** 2 + (x @ sines) ** 2 + 1)[0]

    return Workload(body, [normal(8192, 64)], (taper, cosines, sines))


def trimmed_mean(m: Any) -> Workload:
    return Workload(lambda sample: m.mean(m.sort(sample)[4:-4]), [normal(8192, 32)])


def line_fit(m: Any) -> Workload:
    def body(design: Any, y: Any) -> Any:
        return m.solve(m.transpose(design) @ design, m.transpose(design) @ y[:, None])[:, 0]

    return Workload(body, [normal(4096, 20, 3), normal(4096, 20, seed=1)])


def mixture_density(m: Any) -> Workload:
    means, scales = normal(10, 6, seed=1), uniform(0.5, 2, 10, 6)
    return Workload(
        lambda x: m.logsumexp(-0.5 * m.sum(((x - means) / scales) ** 2, 1)),
        [normal(16384, 6)],
        (means, scales),
    )


def cart_pole(m: Any) -> Workload:
    policy = normal(4, seed=1)

    def step(s: Any) -> Any:
        push = (10 * m.tanh(m.sum(s * policy)) + 0.05 * s[3] ** 2 * m.sin(s[2])) / 1.1
        spin = (9.8 * m.sin(s[2]) - m.cos(s[2]) * push) / (0.667 - 0.045 * m.cos(s[2]) ** 2)
        return s + 0.02 * m.stack([s[1], push - 0.045 * spin * m.cos(s[2]), s[3], spin])

    return Workload(lambda s: repeat(m, 15, step, s), [uniform(-0.05, 0.05, 4096, 4)], (policy,))


def policy_loss(m: Any) -> Workload:
    def body(logits: Any, action: Any, before: Any, advantage: Any) -> Any:
        chances = m.softmax(logits)
        ratio = m.take(chances, action) / before
        clipped = m.minimum(m.maximum(ratio, 0.8), 1.2)
        return 0.01 * m.sum(chances * m.log(chances)) - m.minimum(
            ratio * advantage, clipped * advantage
        )

    return Workload(
        body, [normal(32768, 6), integers(6, 32768), uniform(0.1, 0.3, 32768), normal(32768)]
    )


TUNED = [
    bond_yield,
    drawdown,
    kepler_orbit,
    heat_rod,
    rotate_points,
    bilinear_sample,
    fir_filter,
    trimmed_mean,
    mixture_density,
    cart_pole,
]
UNTUNED = [
    asian_option,
    value_at_risk,
    gravity,
    spring_forces,
    ray_spheres,
    great_circle,
    smoothing,
    band_powers,
    line_fit,
    policy_loss,
]
