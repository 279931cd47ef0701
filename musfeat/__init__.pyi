from .errors import MusfeatError as MusfeatError
from .errors import Undefined as Undefined
from .errors import UsageError as UsageError
from .features.declaration import feature as feature
from .features.declaration import fraction as fraction
from .piece import Piece as Piece
from .piece import view as view
from .pipeline.clean import clean as clean
from .pipeline.cluster import submit as submit
from .pipeline.evaluate import evaluate as evaluate
from .pipeline.explain import explain as explain
from .pipeline.extract import extract as extract
from .pipeline.listing import list_features as list_features
from .pipeline.pieces import read_pieces as read_pieces
from .pipeline.plot import plot as plot
from .pipeline.patterns import patterns as patterns
from .pipeline.predict import predict as predict
from .pipeline.run import run as run
from .pipeline.similar import similar as similar
from .pipeline.split import split as split
from .pipeline.status import status as status
from .pipeline.train import train as train
from .recording import Recording as Recording
from .score import Score as Score
from .tables.read import read_table as read_table

__version__: str
