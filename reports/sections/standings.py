"""What a set of estimates shows, before it is put into words: who stands out, with whom, and in which settings."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import (
    FAIR,
    ON_TARGET,
    OVERPOWERED,
    TOO_EASY,
    TOO_HARD,
    UNDECIDED,
    UNDERPOWERED,
)
from tabletop_balance.reports.wording import grouped
from tabletop_balance.simulate.characters import CAST, seats_are_dealt
from tabletop_balance.simulate.setting import Slot

Rates = Sequence[Rate]
UNFAIR = (OVERPOWERED, UNDERPOWERED, TOO_EASY, TOO_HARD)
_GAINS = {TABLE: 1, SEAT: 4}  # How many times larger a loss must be to lead.


def rates_by(results: Sequence[SettingResult], by: str) -> list[Rate]:
    return [rate for result in results for rate in result.estimates if rate.by == by]


def results_of(rates: Rates) -> list[SettingResult]:
    return list(dict.fromkeys(rate.result for rate in rates))


def is_unfair(rate: Rate) -> bool:
    return rate.verdict in UNFAIR


def are_fair(rates: Rates) -> bool:
    return bool(rates) and all(rate.verdict in (FAIR, ON_TARGET) for rate in rates)


def unfair_tables(rates: Rates) -> list[SettingResult]:
    return results_of([rate for rate in rates if is_unfair(rate)])


def gap_of(rates: Rates) -> float:
    """The widest that is shown, in wins per 100 or percent of a score: from the fair share, or outside the target."""
    return max((100 * (abs(r.excess) - r.margin * bool(r.band)) for r in rates if is_unfair(r)), default=0.0)


def lead_of(rates: Rates) -> Rate:
    """The one to speak of. One's gain is the others' loss, so a gain leads unless a loss is far larger."""
    if not (unfair := [rate for rate in rates if is_unfair(rate)]):
        return max(rates, key=lambda rate: abs(rate.excess))
    return max(
        unfair, key=lambda rate: abs(rate.excess) * (_GAINS.get(player_of(rate)[0], 1.5) if rate.excess > 0 else 1)
    )


def gaps_by_style(rates: Rates) -> list[Rate]:
    """The widest gap of each style, at one table size where they all have one."""
    unfair = [rate for rate in rates if is_unfair(rate)]
    size = lead_of(unfair).result.setting.players if unfair else 0
    styles = grouped(unfair, lambda rate: rate.result.setting.style).values()
    leads = [lead_of([rate for rate in each if rate.result.setting.players == size] or each) for each in styles]
    return sorted(leads, key=lambda rate: -abs(rate.excess))


def is_common(rates: Rates) -> bool:
    """Whether several styles, and most of them, show one and the same gap."""
    gaps = grouped(filter(is_unfair, rates), lambda rate: (rate.name, rate.verdict)).values()
    most = max((len({rate.result.setting.style for rate in each}) for each in gaps), default=0)
    return most > max(1, len({rate.result.setting.style for rate in rates}) / 2)


def worst_first(rates: Rates) -> list[Rate]:
    return sorted(rates, key=lambda rate: (not is_unfair(rate), are_fair([rate]), -abs(rate.excess)))


def extremes(rates: Rates) -> list[Rate]:
    """The furthest in each direction, where there are any."""
    ranked = worst_first(rates)
    return [rate for verdict in UNFAIR for rate in [each for each in ranked if each.verdict == verdict][:1]]


def is_symmetric(result: SettingResult, by: str) -> bool:
    """Symmetry follows from what strategies declare of themselves, so the games have the last word."""
    return (
        by in result.setting.symmetries
        and not result.slack
        and all(rate.low <= rate.fair <= rate.high for rate in rates_by([result], by))
    )


def in_doubt(rates: Rates) -> list[SettingResult]:
    """The tables where a gap is neither shown nor ruled out."""
    unfair = set(unfair_tables(rates))
    undecided = results_of([rate for rate in rates if rate.verdict == UNDECIDED and rate.result not in unfair])
    return [result for result in undecided if not is_symmetric(result, rates[0].by)]


def player_of(rate: Rate) -> tuple[str, str]:
    """Its kind and name, or within a setup that all share, those of the seat, team or table whose wins it counts."""
    return rate.within[1:] if rate.within else (rate.by, rate.name)


def peers_of(rate: Rate) -> list[Rate]:
    """Those that it plays against, and itself."""
    value = rate.within and rate.within[0]
    return [each for each in rates_by([rate.result], rate.by) if (each.within and each.within[0]) == value]


def tied_to_seats(result: SettingResult) -> list[str]:
    """Characters and setups that lie where they are listed, so that none can be judged apart from the seats."""
    keys = {CHARACTER: CAST} if result.setting.cast else {}
    keys |= {each.name: each.key for each in result.game.setups if each.per_seat}
    return [by for by, key in keys.items() if not seats_are_dealt(result.setting.rules, key)]


def own_players(rate: Rate) -> dict[str, str]:
    """The labels, by slot, of the strategies that set one seat or character apart from the table's."""
    players, (by, name) = rate.result.setting.strategies, player_of(rate)
    return {
        slot: player["label"]
        for slot, player in players.items()
        if by in (CHARACTER, SEAT)
        and Slot.parse(slot).who == name
        and any(player[key] != players[Slot.parse(slot).role][key] for key in ("identity", "plugin_hash"))
    }


def _played_by(rate: Rate) -> Hashable:
    return frozenset((Slot.parse(slot).role, label) for slot, label in own_players(rate).items())


def is_mixed(rate: Rate) -> bool:
    """Whether it is set against others whom other strategies play. Then it measures a player too."""
    result, by = rate.result, player_of(rate)[0]
    if not any(Slot.parse(slot).who for slot in result.setting.strategies):
        return False
    tied = [SEAT, *tied_to_seats(result)]
    kinds = tied if by in tied else [by]
    return any(len(set(map(_played_by, rates_by([result], by)))) > 1 for by in kinds)


def judged(rates: Rates) -> list[Rate]:
    """Those that speak of the game. If a mixed table shows a gap, mixed tables speak of their players instead."""
    if any(is_unfair(rate) and is_mixed(rate) for rate in rates):
        return [rate for rate in rates if not is_mixed(rate)]
    return list(rates)


@dataclass(frozen=True, eq=False)
class Group:
    """Rates at one table that cannot be told apart. Naming just one of them would single it out by luck."""

    lead: Rate  # The furthest from fair.
    members: Rates

    @property
    def shown(self) -> list[Rate]:
        """Those that share the lead's verdict."""
        return [each for each in self.members if each.verdict == self.lead.verdict]

    @property
    def others(self) -> list[Rate]:
        return [each for each in peers_of(self.lead) if each not in self.members]


def groups(rates: Rates) -> list[Group]:
    """Every rate in one group, the worst first. Only a rate that is clearly off the fair share gathers others."""
    free, found = set(rates), []
    for lead in worst_first(rates):
        if lead in free:
            is_off = not lead.low <= lead.fair <= lead.high
            peers = [each for each in peers_of(lead) if each in free] if is_off else [lead]
            found.append(Group(lead, _alike(lead, peers)))
            free.difference_update(found[-1].members)
    return found


def group_of(rate: Rate) -> Group:
    return next(group for group in groups(rates_by([rate.result], rate.by)) if rate in group.members)


def both_ends(rates: Rates, count: int) -> list[Group]:
    """The furthest from fair, half of them above and half below, the highest first."""
    ranked = groups(rates)
    above, below = ([each for each in ranked if (each.lead.excess > 0) == high] for high in (True, False))
    shown = above[: max(count // 2, count - len(below))] + below[: max(count // 2, count - len(above))]
    return sorted(shown, key=lambda each: -each.lead.excess)


def _alike(lead: Rate, peers: Rates) -> list[Rate]:
    """Equals near the margin get different verdicts by luck, so three or more stay together whatever their verdicts."""
    close = [lead]
    for peer in sorted(peers, key=lambda each: abs(each.excess - lead.excess)):
        overlaps = all(each.gap.low <= peer.gap.high and peer.gap.low <= each.gap.high for each in close)
        if peer is not lead and overlaps and peer.excess * lead.excess > 0 and _played_by(peer) == _played_by(lead):
            close.append(peer)
    # Neighbouring seats differ by degrees, and overlap without being equal.
    fewest = 3 if player_of(lead)[0] != SEAT else max(3, lead.result.setting.players - 1)
    return [each for each in peers if each in close and (len(close) >= fewest or each.verdict == lead.verdict)]


def place(rate: Rate) -> Hashable:
    """Who this is from table to table. Seat 3 is the last of three but the middle of five."""
    players = rate.result.setting.players
    if rate.by != SEAT:
        return rate.name
    return {"1": 0, str(players): -1}.get(rate.name, (rate.name, players))


def reversed_rates(rates: Rates) -> list[Rate]:
    """The unfair rates of those who are overpowered in one setting and underpowered in another."""
    over, under = ({(r.name, place(r)) for r in rates if is_unfair(r) and sign * r.excess > 0} for sign in (1, -1))
    both = over & under
    return [rate for rate in rates if is_unfair(rate) and (rate.name, place(rate)) in both]


def cases(rates: Rates) -> list[Group]:
    """The worst in each direction, then the worst of every table that those do not account for."""
    unfair = [group for group in groups(rates) if is_unfair(group.lead)]
    first: list[Group] = []
    further: list[Group] = []
    for verdict in UNFAIR:
        told: set[Hashable] = set()
        seen: set[SettingResult] = set()
        side = [rate for rate in rates if rate.verdict == verdict]
        for group in (each for each in unfair if each.lead.verdict == verdict):
            if group.lead.result not in seen:
                (further if told else first).append(group)
                told.update(map(place, group.members))
                seen = {rate.result for rate in side if place(rate) in told}
    return [*first, *further]
