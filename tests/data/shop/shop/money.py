class Money:
    def __init__(self, units):
        self.cents = units * 100


def connect():
    return "open"


def disconnect():
    return "closed"


def stock():
    return 7


def shelf():
    return 8
