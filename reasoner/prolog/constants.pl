:- encoding(utf8).
:- module(constants, [trickle_down/1, top_level/1, degree/1, fewest_uses/1, worst_path_error/1,
                      worst_clue_error/1, rank_decimals/1]).

/** <module> The numbers that single estimates, in Prolog, share with batches, in NumPy

constants.py reads these facts, so each stands alone on its line with one number.
*/

%!  trickle_down(-Factor) is det.
%   How much of a match's score each of its arguments inherits; SME4's default.
trickle_down(8).

%!  top_level(-Code) is det.
%   A quantity's fine levels run from 0 to this.
top_level(3000).

%!  degree(-Power) is det.
%   How mismatch grows with distance. It is below 1, so an exact match counts for much more than a near one.
degree(0.6).

%!  fewest_uses(-Count) is det.
%   On how many known cases a path must have been tried.
fewest_uses(3).

%!  worst_path_error(-Share) is det.
%   A path that errs this many times as much as guessing the median misleads.
worst_path_error(1.25).

%!  worst_clue_error(-Share) is det.
%   A path from another quantity must do clearly better than guessing, or it is the typical value in disguise.
worst_clue_error(0.9).

%!  rank_decimals(-Count) is det.
%   Costs that agree to this many decimals tie, so that the last digit never decides.
rank_decimals(9).
