import subprocess
import sys

_PROGRAM = """
import gc, sys
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication
from explorer.gui.app.preloader import Preloader
from explorer.gui.state.worker import Worker

application, worker = QApplication(["test", "-platform", "offscreen"]), Worker()
Preloader(worker, application, 0).task.busy_changed.connect(lambda busy: busy or application.quit())
assert "pyqtgraph" not in sys.modules
application.exec()
plot = sys.modules["pyqtgraph"].PlotWidget()
assert plot.thread() is application.thread()
assert all(each.thread() is application.thread() for each in gc.get_objects() if isinstance(each, QObject))
worker.shutdown()
"""


def test_pyqtgraph_loads_on_a_task_and_leaves_no_qt_object_there():
    subprocess.run([sys.executable, "-c", _PROGRAM], check=True, timeout=120)
