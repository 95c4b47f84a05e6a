"""What every Streamlit page shares: the styles, the header, the navigation and the visitor's language."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from ecobin import EcoBinError, Sorter
from ecobin.frontends.streamlit import widgets
from ecobin.i18n import negotiate_language, use_language
from ecobin.server.assets import render_styles
from ecobin.ui import host
from ecobin.ui.bundle import get_page_titles
from ecobin.ui.markdown import escape_markdown
from ecobin.utils.paths import ROOT

# By key of `get_page_titles`: the script in pages/, and the Material icon.
_PAGES = {
    "sort": ("classify.py", "photo_camera"),
    "guide": ("guide.py", "search"),
    "audit": ("audit.py", "fact_check"),
    "playground": ("playground.py", "science"),
    "results": ("results.py", "monitoring"),
    "paper": ("paper.py", "article"),
}


def render_navigation() -> StreamlitPage:
    """Render the header and the links to the app's pages, and return the requested page."""
    st.set_page_config(page_title="EcoBin", page_icon="♻️")
    language = get_language_code()
    with use_language(language):
        pages = [
            st.Page(
                ROOT / "pages" / script,
                title=get_page_titles()[name],
                icon=f":material/{icon}:",
                default=name == "sort",
            )
            for name, (script, icon) in _PAGES.items()
        ]
    # On a phone Streamlit's own menu hides behind an arrow, so the links are drawn on the page.
    current = st.navigation(pages, position="hidden")
    st.html(render_styles())
    st.html(Path(__file__).with_name("style.css"))
    with st.container(key="top", gap=None):
        widgets.render_header(language)
        with st.container(horizontal=True, key="navigation"):
            for page in pages:
                with st.container(key="here" if page is current else None, width="content"):
                    st.page_link(page)
    st.session_state["navigated"] = True
    return current


def init_page(wide: bool = False) -> None:
    """Check the host's configuration, and set the page's width. Every page calls this first."""
    # Streamlit skips app.py when a server's first visit is a deep link.
    if "navigated" not in st.session_state:
        render_navigation()
        st.rerun()
    st.set_page_config(layout="wide" if wide else "centered")
    try:
        host.get_regions()
        host.get_model_titles()
    except EcoBinError as error:
        stop_with_error(error)


def get_language_code() -> str:
    """Return the language that the header last reported, or until then that of the URL or the browser."""
    st.session_state["language"] = negotiate_language(
        widgets.get_reported_language(),
        st.session_state.get("language"),
        st.query_params.get("language"),
        st.context.headers.get("accept-language"),
    )
    return st.session_state["language"]


def load_default_model() -> None:
    """Load the host's model, with a progress bar for the first download. On failure, show the error."""
    bar = st.empty()
    try:
        # Any Streamlit call raises when input triggers a rerun, which would abort the download.
        with ThreadPoolExecutor(1) as pool:
            reports: list[tuple[float, str]] = []
            model = next(iter(host.get_bin_model_titles()))
            loading = pool.submit(Sorter, model, progress=lambda label, done: reports.append((done, label)))
            while not wait([loading], timeout=0.2).done:
                if reports:
                    bar.progress(*reports[-1])
            bar.empty()
            loading.result()
    except EcoBinError as error:
        stop_with_error(error)


def stop_with_error(error: EcoBinError) -> NoReturn:
    show_error(error)
    st.stop()


def show_error(error: EcoBinError, subject: str = "") -> None:
    st.error(escape_markdown(f"{subject}: {error}" if subject else str(error)), icon=":material/error:")
