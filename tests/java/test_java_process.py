"""How Java behaves in a process: each test starts one of its own."""

import json
import pickle
import shutil
import signal
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from mlplug_meka import MekaHOMER
from mlplug_meka.installation import install
from support import folder, made_up, need, run_mlplug, run_python

PRELUDE = """
import numpy as np, mlplug
X = np.random.default_rng(0).normal(size=(60, 4))
Y = (X > 0).astype(int)
BAGGING = "weka.classifier(command='weka.classifiers.meta.Bagging -W .J48')"
def works(spec):
    assert (mlplug.make(spec).fit(X, Y).predict(X) == Y).mean() > 0.7
"""


@pytest.fixture
def meka():
    need("meka.classifier")


def run(script, **options):
    done = run_python("-c", PRELUDE + textwrap.dedent(script), timeout=240, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.usefixtures("meka")
@pytest.mark.parametrize(
    "opening",
    [
        "import weka.core.jvm; weka.core.jvm.start()",
        "import jpype; jpype.startJVM()",
        "mlplug.make(BAGGING).fit(X, Y[:, 0]); import weka.core.jvm; weka.core.jvm.start()",
    ],
    ids=["wrapper", "jpype", "weka.classifier"],
)
def test_meka_works_whoever_started_java(opening):
    script = f"""
        {opening}
        import pickle
        works("meka.ecc(members=3)")
        pickle.dumps(mlplug.make("meka.homer(base=naive_bayes)").fit(X, Y))
    """
    run(script)


@pytest.mark.usefixtures("meka")
def test_java_prints_nothing_and_named_methods_write_nothing(tmp_path):
    (tmp_path / "java").mkdir()  # As in the checkout, where it hides JPype's package of that name.
    script = """
        import logging, os
        before = os.stat(".").st_mtime_ns
        for name in ("ecc", "rakel", "homer"):
            works(f"meka.{name}")
        assert os.stat(".").st_mtime_ns == before and not logging.root.handlers
        works("meka.classifier(command='meka.classifiers.multilabel.MULAN -S BR')")
    """
    done = run(script, cwd=tmp_path)
    assert done.stdout == ""
    assert "temporary file" in done.stderr


@pytest.mark.usefixtures("meka")
def test_ctrl_c_ends_a_long_fit_at_once_and_the_next_fit_works():
    script = """
        import os, signal, threading
        works("meka.rakel")
        endless = "meka.classifiers.multilabel.BPNN -E 2000000000"
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            mlplug.make(f"meka.classifier(command={endless!r})").fit(X, Y)
        except KeyboardInterrupt:
            works("meka.rakel")
            print("went on")
    """
    assert run(script).stdout == "went on\n"


def test_java_started_by_a_thread_leaves_signals_and_the_exit_to_python():
    need("weka.j48")
    script = """
        import os, signal, threading, time
        worker = threading.Thread(target=mlplug.make("weka.j48").fit, args=(X, Y[:, 0]))
        worker.start(); worker.join()
    """
    run(script)
    killed = PRELUDE + textwrap.dedent(script) + "os.kill(os.getpid(), 15); time.sleep(60)"
    assert run_python("-c", killed).returncode == -signal.SIGTERM


def test_a_forked_child_gets_an_error_and_does_not_hang():
    need("weka.j48")
    script = """
        import os
        model = mlplug.make("weka.j48").fit(X, Y[:, 0])
        if os.fork() == 0:
            try:
                model.predict(X)
            except mlplug.MlplugError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """
    assert "spawn" in run(script).stdout


@pytest.mark.usefixtures("meka")
def test_a_model_loads_in_a_new_process(tmp_path):
    X, Y = made_up()
    model = MekaHOMER(base="logistic", random_state=1).fit(X, Y)
    (tmp_path / "model").write_bytes(pickle.dumps((model, X, model.predict(X))))
    script = """
        import pickle
        model, X, expected = pickle.load(open("model", "rb"))
        assert (model.predict(X) == expected).all()
    """
    run(script, cwd=tmp_path)


@pytest.mark.usefixtures("meka")
def test_workers_that_start_together_set_meka_up_once_and_later_need_no_tools(tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path / "a cache é"), "MLPLUG_MEKA_HOME": ""}
    script = "from mlplug_meka.installation import install; install()"
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: run_python("-c", script, env=cache), range(3)))
    assert [done.returncode for done in runs] == [0, 0, 0], runs
    assert sum("Setting up MEKA" in done.stderr for done in runs) == 1
    jars = {jar.name.partition("-")[0] for jar in tmp_path.glob("*/mlplug/meka-*/*.jar")}
    assert jars == {"meka", "mulan", "mst", "jama", "bmad", "bridge.jar"}

    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "java").symlink_to(shutil.which("java"))
    assert run("works('meka.rakel')", env=cache | {"PATH": str(tools)}).stderr == ""


@pytest.mark.usefixtures("meka")
def test_the_users_own_meka_is_used_without_its_weka(tmp_path):
    home = tmp_path / "my meka"
    shutil.copytree(install(), home / "lib", ignore=shutil.ignore_patterns("bridge.jar"))
    (home / "lib" / "weka-dev-3.9.6.jar").write_text("not to be loaded")
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "MLPLUG_MEKA_HOME": str(home)}
    run("works('meka.homer')", env=env)
    assert not list(tmp_path.glob("cache/mlplug/*/weka*"))
    assert str(home) in run_mlplug("doctor", env=env).stdout


@pytest.mark.usefixtures("meka")
def test_a_failed_set_up_says_why_and_leaves_nothing_half_built(tmp_path):
    (tmp_path / "meka-1.9.9.jar").write_text("a damaged download")
    env = {"XDG_CACHE_HOME": str(tmp_path), "MLPLUG_MEKA_HOME": str(tmp_path)}
    done = run_python("-c", PRELUDE + "works('meka.ecc')", env=env)
    assert "RequirementError: javac could not set up MEKA" in done.stderr
    assert not any(path.is_dir() for path in (tmp_path / "mlplug").iterdir())


def test_without_java_methods_stay_listed_and_say_what_to_install(tmp_path):
    bare = {"PATH": "", "JAVA_HOME": "", "XDG_CACHE_HOME": str(tmp_path), "MLPLUG_MEKA_HOME": ""}
    assert "meka.ecc" in run_mlplug("list", env=bare).stdout
    report = run_mlplug("doctor", env=bare).stdout
    for missing in ("Java: run `", "Java compiler: run `", "MEKA: run `"):
        assert f"missing  {missing}" in report
    done = run_python("-c", PRELUDE + "mlplug.make('weka.j48').fit(X, Y[:, 0])", env=bare)
    assert "is missing: run `" in done.stderr


def test_without_the_wrapper_the_error_gives_the_pip_command():
    script = "import sys; sys.modules['weka'] = None; mlplug.make('weka.j48').fit(X, Y[:, 0])"
    assert 'pip install "python-weka-wrapper3' in run_python("-c", PRELUDE + script).stderr


def test_pytest_leaves_faulthandler_alone_since_switching_it_crashes_java(pytestconfig):
    assert pytestconfig.pluginmanager.is_blocked("faulthandler")


def test_the_checks_import_neither_numpy_nor_jpype():
    script = """
        import sys
        from mlplug_meka.plugin import mlplug_classifiers
        for requirement in mlplug_classifiers()[0].requires:
            requirement.check()
        assert not {"numpy", "jpype", "weka"} & set(sys.modules)
    """
    done = run_python("-c", textwrap.dedent(script))
    assert done.returncode == 0, done.stderr


@pytest.mark.usefixtures("meka")
def test_the_harness_mixes_java_and_python_and_its_json_stays_clean(tmp_path):
    folder("MLPLUG_DATA")
    methods = ["meka.ecc(base=logistic)", "meka.rakel", "weka.filter | meka.homer"]
    options = [word for method in methods for word in ("-m", method)]
    done = run_mlplug("compare", *options, "-d", "flags", "--cv", "given", "--json", cwd=tmp_path)
    records = json.loads(done.stdout)
    assert [record["status"] for record in records] == ["done"] * 3, records
    assert all(record["metrics"]["hamming_loss"] < 0.4 for record in records)
