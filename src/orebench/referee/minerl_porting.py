"""What must change in the source of an entry written for MineRL, as far as reading it can tell."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from orebench.kit.minerl.templates import template_of

type Finding = tuple[int, str]

_NAMES = {
    r"minerl\.herobraine\b.*wrap_(action|observation)|.*\.(un)?wrap_(action|observation)$": (
        "The key is secret, so vectors cannot be made from actions or turned back into them."
    ),
    r"minerl\.(viewer|interactor|env\.(core|comms)|herobraine\.(env_spec|hero\.(mc|handlers)|wrappers))": (
        "This part of MineRL has no stand-in."
    ),
    r"gym\.(vector|envs\.(?!registration)\w+|wrappers\.(Frame\w+|Atari\w+|Gray\w+|Resize\w+))\b": (
        "This part of Gym has no stand-in."
    ),
    r"stable_baselines3?\b": (
        "Stable-Baselines3 now expects Gymnasium. Use kit.wrappers.to_sb3 in an entry.py."
    ),
    r"tensorflow\.(contrib|Session|placeholder|variable_scope)\b": "This is TensorFlow 1, which is gone.",
    r"(chainer|chainerrl|cupy)\b": "This library does not run on current Python without a port.",
    r"(imp|distutils|asyncore)(\.|$)": "This module is no longer part of Python.",
    r"sklearn\.externals\.joblib": "Import joblib itself.",
    r"torch\.(_six|[ir]{1,2}fft|solve|symeig|lstsq|eig|jit\.(script|trace))\b": "PyTorch no longer has this.",
}
_STRINGS = {
    r"(^|/)(rendered\.npz|recording\.mp4)$": "The demonstrations have no such file. Use minerl.data.",
    r"^(compassAngle|equipped_items\.mainhand\.\w+)$": "Observations are nested as in MineRL 0.4.4.",
    r"^MineRL(Basalt|ObtainTest|ObtainDiamondSurvival)\w*-v\d$": "There is no such task here.",
}
_SAVING = re.compile(r"(torch\.save|numpy\.save\w*|joblib\.dump|.*\.save(_weights)?)$")
_LOADING = re.compile(r"(torch\.load|numpy\.load|joblib\.load|.*\.load(_weights)?)$")
_FULL_BUDGET = 8_000_000


class _Module:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.imported: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self.imported |= {each.asname: each.name for each in node.names if each.asname}
            elif isinstance(node, ast.ImportFrom):
                self.imported |= {
                    each.asname or each.name: f"{node.module}.{each.name}" for each in node.names
                }
        self.constants = {
            target.id: node.value
            for node in tree.body
            if isinstance(node, ast.Assign)
            for target in node.targets
            if isinstance(target, ast.Name)
        }
        self.calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]

    def name(self, node: ast.AST) -> str:
        """The dotted name of an expression, with imports spelled out."""
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}"
        return self.imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def paths(self, function: re.Pattern[str]) -> Iterator[tuple[int, str]]:
        """The literal paths that are passed to functions with such a name."""
        for call in self.calls:
            for argument in call.args[:2] if function.match(self.name(call.func)) else ():
                value = self.constants.get(argument.id) if isinstance(argument, ast.Name) else argument
                if isinstance(value, ast.Constant) and isinstance(value.value, str):
                    yield call.lineno, value.value.removeprefix("./")


def _unsupported(module: _Module) -> Iterator[Finding]:
    defaults = {
        node
        for call in module.calls
        if module.name(call.func) in ("os.getenv", "os.environ.get")
        for node in ast.walk(call)
    }
    for node in ast.walk(module.tree):
        match node:
            case ast.Import():
                texts, table = [each.name for each in node.names], _NAMES
            case ast.ImportFrom(level=0):
                texts, table = [f"{node.module}.{each.name}" for each in node.names], _NAMES
            case ast.Attribute() if not (name := module.name(node)).startswith(("imp.", "stable_baselines")):
                texts, table = [name], _NAMES
            case ast.Constant(value=str(text)):
                texts, table = [text[-200:].rpartition("/")[2]], _STRINGS
            case ast.Constant(value=int() | float() as number) if number == _FULL_BUDGET:
                if node not in defaults:
                    yield node.lineno, "Resets cost samples too. Read MINERL_TRAINING_MAX_STEPS instead."
                continue
            case _:
                continue
        for pattern, message in table.items():
            if any(re.match(pattern, text) for text in texts):
                yield node.lineno, message


def _required(function: ast.FunctionDef) -> list[str]:
    positional = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    return positional[: len(positional) - len(function.args.defaults)]


def _lacking_arguments(module: _Module, own_name: str, known: dict[str, list[str]]) -> Iterator[Finding]:
    for call in module.calls:
        name, keywords = module.name(call.func), {each.arg for each in call.keywords}
        if None not in keywords and not any(isinstance(each, ast.Starred) for each in call.args):
            required = known.get(name) or known.get(f"{own_name}.{name}", [])
            if lacking := [each for each in required[len(call.args) :] if each not in keywords]:
                yield call.lineno, f"This call of {name} lacks the argument {lacking[0]}."


def _misplaced(module: _Module, folder: Path, staged: set[Path], saved: set[str]) -> Iterator[Finding]:
    for line, path in module.paths(_SAVING):
        if not path.startswith("train/"):
            yield line, f"{path!r:.80} is not kept for evaluation. Only what is in train/ is."
    for line, path in module.paths(_LOADING):
        if path not in saved and folder / path not in staged:
            yield line, f"Old models are left out, so training must write {path!r:.80}, inside train/."


def source_notes(folder: Path, files: Sequence[Path]) -> Iterator[tuple[str, int, str]]:
    """`files` are all that is staged of the entry in `folder`."""
    modules: dict[str, _Module] = {}
    for source in (each for each in files if each.suffix == ".py"):
        name = source.relative_to(folder).as_posix()
        try:
            with warnings.catch_warnings(action="ignore"):
                modules[name] = _Module(ast.parse(source.read_bytes()))
        except (SyntaxError, RecursionError, MemoryError) as error:
            yield name, getattr(error, "lineno", None) or 1, "This is not valid in current Python."
    dotted = {file: file.removesuffix(".py").replace("/", ".") for file in modules}
    functions = [
        (f"{dotted[file]}.{node.name}", node)
        for file, module in modules.items()
        for node in module.tree.body
        if isinstance(node, ast.FunctionDef)
    ]
    counts = Counter(name for name, _ in functions)
    known = {
        name: _required(node) for name, node in functions if counts[name] == 1 and not node.decorator_list
    }
    saved = {path for module in modules.values() for _, path in module.paths(_SAVING)}
    saved |= {f"{path}{suffix}" for path in saved for suffix in (".npy", ".npz")}
    for file, module in modules.items():
        findings = (
            *_unsupported(module),
            *_lacking_arguments(module, dotted[file], known),
            *_misplaced(module, folder, set(files), saved),
        )
        yield from ((file, line, message) for line, message in findings)
    template = template_of(folder)
    for name, node in functions:
        if (
            template
            and name in (f"{template.training}.main", f"{template.evaluation}.main")
            and known.get(name)
        ):
            yield f"{name.removesuffix('.main')}.py", node.lineno, "main is called without arguments."
