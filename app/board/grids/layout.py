"""How a board is divided into cells, and a cell among its actions."""

from PySide6.QtCore import QRectF

from app.board.grids.arrows import Moves


def in_triangles(moves: Moves) -> bool:
    """Whether all moves are orthogonal, so that a cell is divided into triangles."""
    return all(abs(down) + abs(across) == 1 for down, across in moves)


def in_bands(moves: Moves) -> bool:
    """Whether the only moves are west and east, so that a cell is divided into two horizontal bands."""
    return sorted(moves) == [(0, -1), (0, 1)]


def move_at(moves: Moves, x: float, y: float) -> int | None:
    """The action whose part of a cell holds a point (x and y from −0.5 to 0.5), or None in the middle."""
    if in_bands(moves):
        if abs(y) > 0.15:
            return moves.index((0, 1 if y > 0 else -1))
        return None
    if in_triangles(moves):
        if abs(x) > abs(y):
            move = (0, 1 if x > 0 else -1)
        else:
            move = (1 if y > 0 else -1, 0)
        if move in moves and max(abs(x), abs(y)) > 0.15:
            return moves.index(move)
        return None
    move = (round(y * 3 - 1e-9), round(x * 3 - 1e-9))
    if move in moves:
        return moves.index(move)
    return None


def frame_in(room: QRectF, rows: int, columns: int, stretch: float) -> QRectF:
    """The largest board that fits in the middle of a room, with cells at most `stretch` from square."""
    width = max(room.width(), 1) / columns
    height = max(room.height(), 1) / rows
    frame = QRectF(0, 0, min(width, height * stretch) * columns, min(height, width * stretch) * rows)
    frame.moveCenter(room.center())
    return frame


def cell_box(frame: QRectF, rows: int, columns: int, row: int, column: int) -> QRectF:
    """The rectangle of one cell in a frame of so many rows and columns."""
    width = frame.width() / columns
    height = frame.height() / rows
    return QRectF(frame.left() + column * width, frame.top() + row * height, width, height)
