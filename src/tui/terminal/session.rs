//! Takes the terminal over, and gives it back on exit, on an error and on a panic.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use crate::tui::widgets::ScreenMap;

/// Restoring twice would wipe a panic's message.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub(super) struct Session {
    /// Its own `drop` prints, which panics once the terminal is lost.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_mouse: bool,
}

impl Session {
    pub fn open(has_mouse: bool) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A worker may be the one that panics, and the loop must not draw on.
            std::process::exit(101);
        }));
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        let mut session = Self { terminal: ManuallyDrop::new(terminal), has_mouse };
        session.take()?;
        Ok(session)
    }

    fn take(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        wait_for_foreground();
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        execute!(io::stdout(), EnterAlternateScreen)?;
        // The old Windows console has no bracketed paste.
        _ = execute!(io::stdout(), EnableBracketedPaste);
        if self.has_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        self.wipe()
    }

    /// Makes the next frame a full one. `Terminal::clear` would ask for the cursor, and so read input.
    pub fn wipe(&mut self) -> io::Result<()> {
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    /// Restores the terminal while `work` runs, and then takes it over again.
    pub fn while_released<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = work();
        self.take().map(|()| result)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer) -> ScreenMap) -> io::Result<ScreenMap> {
        let mut screen = ScreenMap::default();
        self.terminal.draw(|frame| {
            screen = paint(frame.buffer_mut());
            if let Some(position) = screen.text_cursor {
                frame.set_cursor_position(position);
            }
        })?;
        Ok(screen)
    }

    pub fn capture_mouse(&mut self, captures: bool) -> io::Result<()> {
        self.has_mouse = captures;
        if captures {
            execute!(io::stdout(), EnableMouseCapture)
        } else {
            execute!(io::stdout(), DisableMouseCapture)
        }
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        give_back();
    }
}

/// Whether the explorer has the terminal, and not an editor or the shell.
#[cfg(unix)]
pub(super) fn is_taken() -> bool {
    IS_TAKEN.load(Ordering::SeqCst)
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), DisableMouseCapture);
        _ = execute!(io::stdout(), DisableBracketedPaste);
        _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        _ = terminal::disable_raw_mode();
    }
}

/// After `bg`, the terminal's modes are the shell's, and must not be saved as the ones to restore.
/// Draining from the background stops the process until it is in the foreground.
#[cfg(unix)]
fn wait_for_foreground() {
    while rustix::termios::tcdrain(io::stdout()) == Err(rustix::io::Errno::INTR) {}
}
