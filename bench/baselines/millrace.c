/* examples/millrace.py and its strategy `miller`, written by hand. It tallies only wins and decisions. */
#include <stdint.h>
#include <string.h>

enum { GOODS = 4, SEATS = 4, MOST_CARDS = 128, MARKET = 8, PLANS = 3, WHARF = 3 };
enum { GOAL = 40, WAGE = 2, BARN = 10, ROUNDS = 30 };
enum { MILL = 1, GUILD };

/* Card 0 is no card. */
typedef struct { int32_t kind, good, points, price[GOODS]; } Card;
typedef struct { int size; uint8_t cards[MOST_CARDS]; } Pile;
typedef struct { int goods[GOODS], mills[GOODS], points; Pile plans; } Seat;
typedef struct {
    const Card *cards, *orders;
    int players, decisions;
    uint64_t luck;
    Pile deck, market, post, wharf;
    Seat seats[SEATS];
} Table;
typedef struct { double score; int option, ties; } Best;

/* SplitMix64. */
static inline int below(Table *t, int limit) {
    uint64_t z = t->luck += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (int)((z >> 32) * limit >> 32);
}

static inline int take(Pile *pile, int place) {
    int card = pile->cards[place];
    pile->cards[place] = pile->cards[--pile->size];
    return card;
}

/* A deck is never shuffled: each draw takes a random card. */
static inline void draw(Table *t, Pile *from, Pile *to, int count) {
    while (count-- > 0 && from->size) to->cards[to->size++] = take(from, below(t, from->size));
}

static inline int sum(const int32_t *row) { return row[0] + row[1] + row[2] + row[3]; }

static inline int missing(const int32_t *price, const int *held) {
    int found = 0;
    for (int good = 0; good < GOODS; good++) found += price[good] > held[good] ? price[good] - held[good] : 0;
    return found;
}

/* The highest score wins, and a tie goes to any. */
static inline void weigh(Table *t, Best *best, int option, double score) {
    if (score > best->score) *best = (Best){score, option, 1};
    else if (score == best->score && below(t, ++best->ties) == 0) best->option = option;
}

static inline int most_points(const Table *t) {
    int most = 0;
    for (int seat = 0; seat < t->players; seat++) most = t->seats[seat].points > most ? t->seats[seat].points : most;
    return most;
}

static inline double mill_worth(const Table *t) {
    double left = 1 - (double)most_points(t) / GOAL;
    return 9 * (left > 0 ? left : 0);
}

static inline double worth(double of_a_mill, const Seat *me, const Card *card) {
    if (card->kind == MILL) return card->points + of_a_mill;
    return card->points + (card->kind == GUILD ? 2 * me->mills[card->good] : 0);
}

/* The market's cards and then the plans, by one run of places. */
static inline const Card *on_offer(const Table *t, const Seat *me, int place) {
    return t->cards + (place < t->market.size ? t->market.cards[place] : me->plans.cards[place - t->market.size]);
}

static int choose_work(Table *t, const Seat *me) {
    Best best = {-1e9, 0, 0};
    double of_a_mill = mill_worth(t);
    for (int good = 0; good < GOODS; good++) {
        int held[GOODS], others = -me->mills[good];
        double finest = 0;
        memcpy(held, me->goods, sizeof held);
        held[good] += WAGE + me->mills[good];
        for (int place = 0; place < t->market.size + me->plans.size; place++) {
            const Card *card = on_offer(t, me, place);
            double own = worth(of_a_mill, me, card) / (1 + missing(card->price, held));
            finest = own > finest ? own : finest;
        }
        for (int seat = 0; seat < t->players; seat++) others += t->seats[seat].mills[good];
        weigh(t, &best, good, finest + 0.5 * me->mills[good] - 0.3 * ((double)others / (t->players - 1)));
    }
    return best.option;
}

static void build(Table *t, Seat *me) {
    Best best = {0, -1, 1};
    double of_a_mill = mill_worth(t);
    for (int place = 0; place < t->market.size + me->plans.size; place++) {
        const Card *card = on_offer(t, me, place);
        if (!missing(card->price, me->goods)) weigh(t, &best, place, worth(of_a_mill, me, card) - 0.4 * sum(card->price));
    }
    if (best.option < 0) return;
    const Card *card = on_offer(t, me, best.option);
    for (int good = 0; good < GOODS; good++) me->goods[good] -= card->price[good];
    if (best.option < t->market.size) take(&t->market, best.option);
    else take(&me->plans, best.option - t->market.size);
    draw(t, &t->deck, &t->market, MARKET - t->market.size);
    me->points += card->points;
    if (card->kind == MILL) me->mills[card->good]++;
    if (card->kind == GUILD) me->points += 2 * me->mills[card->good];
}

static void ship(Table *t, Seat *me) {
    Best best = {0, -1, 1};
    for (int place = 0; place < t->wharf.size; place++) {
        const Card *order = t->orders + t->wharf.cards[place];
        if (!missing(order->price, me->goods))
            weigh(t, &best, place, order->points - (sum(me->mills) < 4 ? 0.9 : 0.4) * sum(order->price));
    }
    if (best.option < 0) return;
    const Card *order = t->orders + take(&t->wharf, best.option);
    for (int good = 0; good < GOODS; good++) me->goods[good] -= order->price[good];
    draw(t, &t->post, &t->wharf, 1);
    me->points += order->points;
}

static void take_turn(Table *t, Seat *me) {
    int worked = choose_work(t, me);
    me->goods[worked] += WAGE;
    for (int seat = 0; seat < t->players; seat++) t->seats[seat].goods[worked] += t->seats[seat].mills[worked];
    build(t, me);
    ship(t, me);
    t->decisions += 3;
    for (; sum(me->goods) > BARN; t->decisions++) {
        Best best = {-1e9, 0, 0};
        for (int good = 0; good < GOODS; good++)
            if (me->goods[good]) weigh(t, &best, good, me->goods[good] + me->mills[good]);
        me->goods[best.option]--;
    }
}

static void fill(Pile *pile, int count) {
    for (pile->size = 0; pile->size < count; pile->size++) pile->cards[pile->size] = pile->size + 1;
}

/* Adds to `totals`: by seat the wins, and then the decisions and their square. */
void play(const Card *cards, int card_count, const Card *orders, int order_count, int players, int games, double *totals) {
    Table t = {.cards = cards, .orders = orders, .players = players, .luck = 1};
    for (int game = 0; game < games; game++) {
        t.market.size = t.wharf.size = t.decisions = 0;
        fill(&t.deck, card_count);
        fill(&t.post, order_count);
        draw(&t, &t.deck, &t.market, MARKET);
        draw(&t, &t.post, &t.wharf, WHARF);
        for (Seat *seat = t.seats; seat < t.seats + players; seat++) {
            for (int good = 0; good < GOODS; good++) seat->goods[good] = 1, seat->mills[good] = 0;
            seat->points = seat->plans.size = 0;
            draw(&t, &t.deck, &seat->plans, PLANS);
        }
        for (int round = 0; round < ROUNDS && most_points(&t) < GOAL; round++)
            for (int seat = 0; seat < players; seat++) take_turn(&t, t.seats + seat);
        int ranks[SEATS], best = 0, sharing = 0;
        for (int seat = 0; seat < players; seat++) {
            ranks[seat] = 1000 * t.seats[seat].points + sum(t.seats[seat].goods);
            best = ranks[seat] > best ? ranks[seat] : best;
        }
        for (int seat = 0; seat < players; seat++) sharing += ranks[seat] == best;
        for (int seat = 0; seat < players; seat++) totals[seat] += ranks[seat] == best ? 1.0 / sharing : 0;
        totals[players] += t.decisions;
        totals[players + 1] += t.decisions * t.decisions;
    }
}
