"""The words of `diagnosis`: what can be wrong with a designer's code, and the cure."""

NUMBER_AGAINST_NAME = (
    "a number is compared with a name, which is never equal. Characters, cards and options are numbered from 0 in the "
    "order listed: compare with that number, or with a constant that stands for it."
)
NUMPY_BOOLS = (
    "True and False from a NumPy array do not count as 1 and 0 here: NumPy adds them as `or`, and cannot subtract "
    "them. Put int(...) round each, as in int(dice[0] == 6) + int(dice[1] == 6)."
)
NUMPY_BOOL_IS = "a value from a NumPy array never `is` True or False. Write `if value` or `if not value`."
BOOL_INVERTED = "~ turns True into -2 and False into -1, and both count as true. Write `not`."
BOOL_AS_SEAT = "the game can return True or False, which is not a seat at the table. Return a seat, counted from 0."
NOT_A_SEAT = "the game returned a fraction, which is not a seat at the table. Return a whole number."
BY_ZERO = "this divides by zero. Handle that case first, or divide by max(1, ...)."
TOO_LARGE = (
    "whole numbers here outgrow 64 bits (about 9e18). Keep them smaller, or use a decimal point, as in 10.0 ** n."
)
TOO_NARROW = "a number here does not fit in np.{kind}, which holds {low:,} to {high:,}. Make the array of np.int64."
BAD_SHIFT = "a shift must be by 0 to 63 places, since whole numbers have 64 bits. For more flags, use an array."
NEGATIVE_POWER = "a whole number is raised to a negative power. Write the base with a decimal point, as in 2.0 ** -n."
NOT_ROUNDABLE = "NaN, infinity or a number beyond 9e18 cannot become a whole number. Handle that case first."
NO_ANSWER = (
    "this has no real answer, like the root of a negative number or log(0), or one too large to hold. Handle that "
    "case first."
)
WRONG_MASK = "an array is indexed by True and False of another length. Give one for each entry."
WRONG_SHAPE = "arrays of different lengths are combined. Make them alike, or take a slice of the longer."
FLAT_INDEX = "an index of .flat must be from 0 to one less than the size. To count from the end, use .ravel()."
MIXED_LIST = "a fraction is put in a list of whole numbers. Start the list with decimal points, as in [0.0, 0.0]."
INEXACT = (
    "a whole number beyond 9e15 meets a fraction here, and would be rounded. Keep it smaller, or keep whole numbers "
    "and fractions apart. If rounding does no harm, put float(...) round it."
)
TIED_ORDER = (
    'argsort meets a tie, which NumPy orders differently on different computers. Add kind="mergesort", which keeps '
    "equals in their order."
)
PARTITION = "NumPy's partition leaves another order on each kind of computer. Use np.sort, or np.argsort."
SORTED_NAN = "NaN has no place in an order. Look for 0/0 or the root of a negative number."
SET_ORDER = "compiled code takes the members of a set in another order than Python. Put sorted(...) round the set."
LIST_AS_INDEX = "compiled code cannot index an array by a list from outside the function. Make the list an np.array."
LIST_AGAINST_TUPLE = "a tuple is compared with a list, which is never equal. Write the list with round brackets."
KIND_UNKNOWN = "compiled code cannot tell whether this is a whole number or a fraction. Test x == int(x) instead."
RECURSION = "in compiled code a function cannot call itself. Write a loop, with a list of what is left to do."
UNCATCHABLE = "a check stops the game here, which `try` cannot catch. Take the `try` away to see the cause."
UNFILLED_TEXT = "the text of table.say does not fit its values ({problem}). Give one value for each {{}}."
CONSTANT = "a list from outside the function is constant. Copy it with np.array(...)"

# What Numba says, and what it means. The first that matches is used.
COMPILER_SYMPTOMS = {
    r"yield in a closure": (
        "compiled code has no generators. Put square brackets round it, as in sum([x for x in cards])."
    ),
    r"BoundFunction\(\(.*TableType'>, 'count'\)": (
        'table.count needs one of the game\'s measures, written out in quotes, as in table.count("turns"). To '
        'pick among several, split one with Game(..., split={"dealt": NAMES}), and give a whole number as `item`.'
    ),
    r"BoundFunction\(\(.*CardTableType'>, '(?!choose)": (
        "the table needs other arguments here. Cards and counts are whole numbers, and a pile that each seat has "
        "needs its [seat]. docs/cards.md lists the order."
    ),
    r">>> (?:static_)?getitem\(Cards\(": (
        'a card\'s name must be written out in quotes, as in cards["Gold"]. A column is read as cards.cost[card].'
    ),
    r"BoundFunction\(\(.*TableType'>, 'choose'\)": (
        "table.choose needs a decision, a seat, that decision's own view with each field as declared, and perhaps "
        "`allowed`. An array in a view must be flat, and of np.int64."
    ),
    r"BoundFunction\(\(.*TableType'>, '(?:roll|below|character|join|team_wins|tag|score)'\)": (
        "the table needs a whole number here. Divide with //, or put int(...) round it."
    ),
    r">>> (?:eq|ne|lt|le|gt|ge)\(UniTuple": (
        "a whole tuple cannot be compared with a number. Loop over it, and compare one entry at a time."
    ),
    r"list\(undefined\)": (
        "compiled code cannot tell what an empty list will hold. Write [0][:0] for one of whole numbers. For a list "
        "of lists, such as hands, use an array with a row for each, as in np.zeros((players, most), np.int64)."
    ),
    r">>> (?:static_)?setitem\(DictType": (
        "a dict holds keys of one kind and values of one kind. For fractions, start it with 0.0."
    ),
    r">>> (?:static_)?(?:get|set)item\([\w ]+\([^()]*\)[^,]*, (?:float64|bool)[,)]": (
        "an index here can be a fraction, or True or False. Divide with //, or put int(...) round it."
    ),
    r">>> getitem\((?:Tuple|Literal)": (
        "a tuple of mixed kinds cannot be indexed by a variable. Make its entries alike, or keep a tuple of each."
    ),
    r">>> (?:static_)?setitem\((?:readonly|UniTuple|Tuple)": (
        "a tuple, a view, or a list or array from outside the function is constant. Copy it with np.array(...)."
    ),
    r"format spec in f-strings|FORMAT_WITH_SPEC|\bstr\((?:float|array)|Unknown attribute 'format'": (
        'compiled code cannot format text. Pass the values apart, as in table.say("Seat {} wins", seat).'
    ),
    r"cannot index array\(.*indices|Too many indices": (
        "an array gets more indices than it has dimensions. To pick several entries, index it by an np.array."
    ),
    r"cannot type infer runaway recursion": RECURSION,
    r"Cannot unify (?!return)": (
        "one variable holds two kinds of thing, such as a number and an array. Give each kind a name of its own."
    ),
    r"Cannot determine Numba type of <class '(?:dict|set|frozenset|collections\.\w+)'>": (
        "compiled code cannot read a dict or set from outside the function. Number its keys, and use a tuple or array."
    ),
    r"Cannot determine Numba type of <class 'type'>|LOAD_BUILD_CLASS": (
        "compiled code cannot use this class. Keep the game's state in numbers, NamedTuples and NumPy arrays."
    ),
    r"opcode \((?:SET_ADD|DICT_MERGE|DICT_UPDATE|IMPORT_NAME|STORE_GLOBAL|UNPACK_EX|MATCH_\w+)\)": (
        "compiled code has no import, global, set comprehension, match on shapes, ** or starred assignment. Import at "
        "the top of the file, and use plain variables and loops."
    ),
    r"^'NoneType' object has no attribute 'args'": (
        "an array of whole numbers cannot take fractions. Divide with //=, or make it of np.float64."
    ),
    r"Exception matching is limited": "compiled code cannot catch one kind of error. Test for the case with `if`.",
    r"Int value is too large|int too big|too large to convert": TOO_LARGE,
    r"No conversion from none|cast none": "the function ends without returning a number. Add a `return`.",
    r"No conversion from .* for '.*return_(?:value|const)|Can't unify return type": (
        "the function must return a single number."
    ),
}

# What Python says, and the cure. The first that matches is used.
PYTHON_CURES = {
    "is read-only": "A view's arrays and the settings cannot be changed. Work on a copy, as in cards.copy().",
    "'tuple' object does not support item": "A tuple cannot be changed. Make it a list.",
    "indices must be integers.*not str": "Use a dict for what goes by name.",
    "indices must be integers.*not float|'float' object cannot be interpreted": "Divide with //, or write int(...).",
    "UnboundLocalError": "Give it a value on every path, ties included.",
    "negative integer powers": "Write the base with a decimal point, as in 2.0 ** -n.",
    "pop from (an )?empty|empty sequence|(is|are) empty|StopIteration": "Say what happens when none is left.",
    "IndexError": "Places count from 0, and the last is one less than the length. To go round the table, use %.",
    "KeyError": "The dict has no such key. Check its spelling, or give a default with .get(key, 0).",
    "ZeroDivisionError": "Handle that case first, or divide by max(1, ...).",
    "'NoneType'|NoneType$": "Something is None here. Test for that, or look for a function that lacks a `return`.",
    "not in (list|deque)": "Test with `in` first.",
    "changed size during iteration": "Loop over a copy, as in list(...).",
    "unhashable type": "A set or a dict's keys cannot hold it. Use a list, a tuple, or @dataclass(frozen=True).",
    "FrozenInstanceError|can't set attribute": "It cannot be changed. Make a new one, or use a plain @dataclass.",
    "truth value of an array": "Say whether you mean any(...) or all(...).",
    "RecursionError": "A function calls itself without end. Give it a case in which it stops.",
    "ModuleNotFoundError": "Check its spelling, put the file beside this one, or install it with pip.",
    "FileNotFoundError": 'To find a file beside this one from any folder, write Path(__file__).parent / "name".',
    "NameError": "Check its spelling, or define it first.",
    "required (positional|keyword)|positional arguments? but|unexpected keyword": "Compare the call with its `def`.",
}
