:- encoding(utf8).
:- module(numbers, [alike/2, same_value/2, loosened/2, keyed/2, by_value/1, called/1, evaluated/2]).

/** <module> Prolog's own goals, with numbers compared by value

A case's numbers are all floats, and a person writes 32 for 32.0. No number is converted unless Prolog would refuse
it, so arithmetic gives what it always does.

    ?- called(member(32.0, [30, 31, 32])), called(Decade is 32.0 // 10).
    Decade = 3.
*/

%!  same_value(?One, ?Other) is semidet.
%   They unify, or are one number. Digits may be a code or an amount, and yes or no may be 1 or 0.
same_value(One, Other) :-
    ( One = Other -> true ; same_number(One, Other) ).

same_number(One, Other) :-
    ( number(One) -> true ; number(Other) ),
    as_number(One, X),
    as_number(Other, Y),
    X =:= Y.

as_number(Value, Number) :-
    (   number(Value) -> Number = Value
    ;   Value == yes -> Number = 1
    ;   Value == no -> Number = 0
    ;   atom(Value), atom_length(Value, Length), Length < 400, atom_number(Value, Number)  % Reading would copy a long text.
    ).

%!  alike(?One, ?Other) is semidet.
%   As =/2, with same_value/2 at any depth.
alike(One, Other) :-
    ( One = Other -> true ; throughout(same_value, One, Other) ).

identical(One, Other) :-
    ( One == Other -> true ; throughout(identical_value, One, Other) ).

identical_value(One, Other) :-
    ( One == Other -> true ; same_number(One, Other) ).

throughout(Test, One, Other) :-
    (   compound(One), compound(Other)
    ->  compound_name_arguments(One, Name, Ones),
        compound_name_arguments(Other, Name, Others),
        maplist(throughout(Test), Ones, Others)
    ;   call(Test, One, Other)
    ).

%!  loosened(+Goal, -Pattern) is det.
%   Pattern unifies with every head that is alike/2 to Goal. It keeps only the names.
loosened(Goal, Pattern) :-
    Goal =.. [Name|Arguments],
    maplist(loosened_argument, Arguments, Loose),
    Pattern =.. [Name|Loose].

loosened_argument(Argument, Loose) :-
    ( atom(Argument), \+ as_number(Argument, _) -> Loose = Argument ; true ).

%!  keyed(+Goal, -Key) is det.
%   Goals that are alike/2 have keys that unify, so Prolog can index a long table of facts by its numbers.
keyed(Goal, Key) :-
    Goal =.. [Name|Arguments],
    maplist(argument_key, Arguments, Keys),
    Key =.. [Name|Keys].

argument_key(Argument, Key) :-
    (   \+ atomic(Argument) -> true
    ;   as_number(Argument, Number) -> ( abs(Number) < 1.0e308 -> Key is Number + 0.0 ; true )
    ;   Key = Argument
    ).

%!  by_value(+Goal) is semidet.
%   called/1 may give this goal another meaning than Prolog does.
by_value(Goal) :-
    ( comparison(Goal) -> true ; \+ \+ meaning(Goal, _) ).

%!  called(+Goal) is nondet.
%   Goal is one of Prolog's own.
called(Goal) :-
    (   comparison(Goal)
    ->  Goal =.. [Test, Left, Right], evaluated(Left, X), evaluated(Right, Y), call(Test, X, Y)
    ;   meaning(Goal, Meant)
    ->  call(Meant)
    ;   call(Goal)
    ).

comparison(_ < _).
comparison(_ > _).
comparison(_ =< _).
comparison(_ >= _).
comparison(_ =:= _).
comparison(_ =\= _).

meaning(A = B, alike(A, B)).
meaning(A \= B, \+ alike(A, B)).
meaning(A == B, identical(A, B)).
meaning(A \== B, \+ identical(A, B)).
meaning(Result is Sum, giving(evaluated(Sum), Result)).
meaning(member(Element, List), element(Element, List)).
meaning(memberchk(Element, List), once(element(Element, List))).
meaning(between(Low, High, Number), in_range(Low, High, Number)).
meaning(length(List, Length), ( whole(Length, N), length(List, N) )).
meaning(nth1(Place, List, Element), ( whole(Place, N), giving(nth1(N, List), Element) )).
meaning(sum_list(List, Sum), giving(sum_list(List), Sum)).
meaning(max_list(List, Greatest), giving(max_list(List), Greatest)).
meaning(min_list(List, Least), giving(min_list(List), Least)).
meaning(atom_length(Atom, Length), giving(atom_length(Atom), Length)).
meaning(atom_number(Atom, Number), ( var(Atom) -> atom_number(Atom, Number) ; giving(atom_number(Atom), Number) )).
meaning(sub_atom(Atom, Before, Length, After, Part),
        ( maplist(whole, [Before, Length, After], [B, L, A]), sub_atom(Atom, B, L, A, Part) )).

giving(Goal, Wanted) :-
    call(Goal, Found),
    alike(Wanted, Found).

element(Element, List) :-
    ( var(Element) -> member(Element, List) ; member(Each, List), alike(Element, Each) ).

in_range(Low, High, Number) :-
    (   float(Number)
    ->  Number >= Low, ( High == infinite -> true ; Number =< High )
    ;   ( float(Low) -> First is ceiling(Low) ; First = Low ),
        ( float(High) -> Last is floor(High) ; Last = High ),
        between(First, Last, Number)
    ).

whole(Term, Whole) :-
    ( float(Term), abs(Term) < inf, Term =:= truncate(Term) -> Whole is truncate(Term) ; Whole = Term ).

%!  evaluated(+Sum, -Number) is det.
%   As is/2, but a function of integers also takes a whole float, and mod, rem, // and div take any.
evaluated(Sum, Number) :-
    catch(Number is Sum, error(type_error(integer, _), _), stepwise(Sum, Number)).

stepwise(Sum, Number) :-
    (   compound(Sum), \+ is_list(Sum)
    ->  mapargs(stepwise, Sum, Step),
        catch(Number is Step, error(type_error(integer, _), _), on_integers(Step, Number))
    ;   Number is Sum
    ).

on_integers(Step, Number) :-
    mapargs(whole, Step, Whole),
    ( arg(_, Whole, Argument), float(Argument), on_fractions(Whole, Sum) -> Number is Sum ; Number is Whole ).

on_fractions(A // B, truncate(A / B)).
on_fractions(A div B, floor(A / B)).
on_fractions(A rem B, A - B * truncate(A / B)).
on_fractions(A mod B, A - B * floor(A / B)).
