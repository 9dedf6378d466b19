"""Resource-rational estimation: anchoring and adjustment, and utility-weighted sampling (Lieder and others)."""

from likewise.reasoner.strategies.anchoring.bidding import Bid, best_bid
from likewise.reasoner.strategies.anchoring.chain import Course, adjust, anchoring_index, course, optimal_steps
from likewise.reasoner.strategies.anchoring.sampling import Gamble

__all__ = ["Bid", "Course", "Gamble", "adjust", "anchoring_index", "best_bid", "course", "optimal_steps"]
