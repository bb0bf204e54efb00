"""Quality against speed, as an SVG."""

from benchmarks.systems import OURS

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 610, 20, 300
_F1_RANGE = (0.65, 0.90)


def chart(figures: dict[str, dict[str, float]]) -> str:
    speeds = {name: figures["trafilatura"]["mean CPU ms"] / own["mean CPU ms"] for name, own in figures.items()}
    fastest = int(max(speeds.values())) + 2

    def x(speed: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * speed / fastest, 1)

    def y(f1: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (f1 - _F1_RANGE[0]) / (_F1_RANGE[1] - _F1_RANGE[0]), 1)

    def text(at_x: float, at_y: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{at_x}" y="{at_y}" text-anchor="{anchor}">{words}</text>'

    parts = ['<rect width="640" height="350" fill="#fff"/>']
    for f1 in (0.65, 0.70, 0.75, 0.80, 0.85, 0.90):
        parts += [
            f'<path d="M{_LEFT} {y(f1)}H{_RIGHT}" stroke="#ddd"/>',
            text(_LEFT - 8, y(f1) + 4, f"{f1:.2f}", "end"),
        ]
    parts += [text(x(speed), _BOTTOM + 18, f"{speed}x") for speed in range(fastest + 1)]
    parts.append(text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, "Pages for each CPU second, against trafilatura"))
    parts.append(f'<g transform="rotate(-90)">{text(-(_TOP + _BOTTOM) / 2, 20, "F1 on WCXB")}</g>')
    for name, own in figures.items():
        at_x, at_y, colour = x(speeds[name]), y(own["wcxb"]), "#0b6bcb" if name == OURS else "#777"
        parts += [f'<circle cx="{at_x}" cy="{at_y}" r="6" fill="{colour}"/>', text(at_x, at_y + 21, name)]
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 350" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])
