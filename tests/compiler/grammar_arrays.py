"""Pieces of random programs that use NumPy. `grammar.py` adds them to its own.

A `<line>` has one axis and a `<matrix>` two, of any length and dtype.
"""

PREAMBLE = """\
import numpy as np

BOARD = np.array([[1, -2, 0], [0, 3, 1]])
"""

VARIABLES = {
    "board": ("BOARD.astype(np.int8)", "(BOARD * a).astype(np.int8)"),
    "heights": ("np.zeros(3, np.float32)", "np.full(3, b / 2, np.float32)"),
    "names": ("np.array(['ab', ''])", "np.array(['ab', s[:2]], 'U2')"),
    "log": ("np.array([])", "np.array(t)"),
    "things": ("np.full(2, None)", "np.array([o, a], object)"),
}

LEAVES = {
    "line": "BOARD[a % 2] ; $board[1] ; $heights ; np.array((a, b, 1))",
    "matrix": "BOARD ; $board ; (BOARD > a)",
    "index": "a ; b ; 0 ; 1 ; -1 ; Rank.LOW",
    "axis": "0 ; 1 ; -1",
    "dtype": "int ; float ; bool ; np.int8 ; np.float32",
    "reduction": "sum ; max ; min ; any ; all ; argmax ; count_nonzero",
}

BRANCHES = {
    "line": """
<matrix>[<index>] ; <matrix>[:, <index>] ; <matrix>.flatten() ; <matrix>.reshape(-1)
np.<reduction>(<matrix>, axis=<axis>) ; np.diagonal(<matrix>, <index>) ; (<line> * <index>)
(<line> <order> <line>) ; (<line> + <line>) ; (<line> / 2) ; <line>.astype(<dtype>)
np.hstack((<line>, <int>)) ; np.append(<line>, <line>) ; np.insert(<line>, <index>, <int>)
np.delete(<line>, <index>) ; np.tile(<line>, 2) ; np.repeat(<line>, 2) ; np.roll(<line>, <int>)
np.argsort(<line>, kind='stable') ; np.unique(<matrix>) ; np.flatnonzero(<line>) ; np.cumsum(<line>)
np.where(<line>, <line>, <int>) ; (<matrix> @ <line>) ; np.take(<matrix>, [a, b]) ; <line>[<slice>]
np.correlate(<line>, [1, 2]) ; np.array(<list>) ; np.pad(<line>, 1, 'wrap')
np.trim_zeros(<line>) ; np.select([<line> > 0], [1]) ; (BOARD / 3).sum(<axis>)
np.convolve(<line>, <line>) ; (<line> if <bool> else <line>) ; np.floor(<line> / 2)
""",
    "matrix": """
<matrix>.T ; np.rot90(<matrix>, <index>) ; <matrix>[<slice>, <slice>] ; (<matrix> + <line>)
(<matrix> == <int>) ; <matrix>.astype(<dtype>) ; np.vstack((<matrix>, <line>)) ; np.triu(<matrix>)
np.concatenate((<matrix>, <matrix>), <axis>) ; np.outer(<line>, <line>) ; np.pad(<matrix>, 1)
np.insert(<matrix>, <index>, <int>, <axis>) ; np.delete(<matrix>, <index>, <axis>)
np.stack([<line>, <line>], <axis>) ; <matrix>.sum(<axis>, keepdims=True) ; np.diag(<line>)
np.column_stack((<line>, <line>)) ; (<matrix> if <bool> else <matrix>) ; np.cumsum(<matrix>, <axis>)
""",
    "int": "int(np.<reduction>(<matrix>)) ; int(<line>[<index>]) ; len(<line>.tobytes())",
    "bool": """
(<int> in <matrix>) ; np.array_equal(<line>, <line>) ; bool(($names == <str>).any())
($things[<index>] is None)
""",
    "statement": """
$result = <line>.tolist() ; $result = <matrix>.tolist() ; $result = <matrix>.tolist()
$board[<index>, <index>] = <index> ; $board[$board < <index>] = 1 ; $board *= <index>
$heights[:] = <line> ; $heights += <float> ; $names[<index>] = <str> ; $things[a % 2] = <maybe>
np.fill_diagonal($board, <int> % 9) ; $log = np.append($log, <line>)
""",
}
