from . import audio_codebooks as audio_codebooks
from . import audio_container as audio_container
from . import audio_network as audio_network
from . import text_characters as text_characters
from . import text_network as text_network
from . import text_passages as text_passages
from . import text_ranks as text_ranks
