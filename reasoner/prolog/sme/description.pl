:- encoding(utf8).
:- module(description, [describe/3, item/3, item_term/3, entity_id/3, root_ids/2, ids_within/3]).
:- set_prolog_flag(optimise, true).

/** <module> Descriptions: the facts of one case, numbered for matching

An expression is e(Predicate, Arguments, Grade); any atomic term is an entity.
Grade is `plain`, or data for the local score, which the matcher never inspects.
A vocabulary is vocabulary(Functions, Commutative, Ubiquitous): lists of predicates.

A description is a compound with one argument for each distinct item:

  - entity(Name)
  - function(Name), since functions too must map one-to-one
  - expression(Term, ArgumentIds, Tier, Order, Reach), where Tier is
    function(Id) or `relation`, Order is `commutative` or `ordered`, and Reach
    is `ubiquitous` or `specific`

Items are sorted by height and then by content. So arguments come before the
expressions that hold them, and the order of the facts leaves no trace.
*/

%!  describe(+Vocabulary, +Facts:list, -Description) is det.
describe(Vocabulary, Facts, Description) :-
    occurrences(Facts, Vocabulary, _, 0, _, Occurrences, []),
    keysort(Occurrences, Sorted),
    number_items(Sorted, none, 0, Items),
    compound_name_arguments(Description, items, Items).

occurrences([], _, [], Height, Height) --> [].
occurrences([Term|Terms], Vocabulary, [Id|Ids], Height0, Height) -->
    occurrence(Term, Vocabulary, Id, Own),
    { Height1 is max(Height0, Own) },
    occurrences(Terms, Vocabulary, Ids, Height1, Height).

occurrence(Term, Vocabulary, Id, Height) -->
    { Term = e(Predicate, Arguments, _) },
    !,
    { Vocabulary = vocabulary(Functions, Commutative, Ubiquitous),
      ( memberchk(Predicate, Commutative) -> Order = commutative ; Order = ordered ),
      ( memberchk(Predicate, Ubiquitous) -> Reach = ubiquitous ; Reach = specific )
    },
    tier(Predicate, Functions, Tier),
    occurrences(Arguments, Vocabulary, Ids, 0, Below),
    { Height is Below + 1 },
    [(Height-Term)-(Id-expression(Term, Ids, Tier, Order, Reach))].
occurrence(Name, _, Id, 0) -->
    [(0-Name)-(Id-entity(Name))].

tier(Predicate, Functions, function(Id)) -->
    { memberchk(Predicate, Functions) },
    !,
    [(0-function(Predicate))-(Id-function(Predicate))].
tier(_, _, relation) --> [].

number_items([], _, _, []).
number_items([Key-(Id-Item)|Occurrences], Previous, Count, Items) :-
    (   Key == Previous
    ->  Id = Count, Items = Rest
    ;   Id is Count + 1, Items = [Item|Rest]
    ),
    number_items(Occurrences, Key, Id, Rest).

%!  item(?Id, +Description, ?Item) is nondet.
%   Semidet when Id is bound.
item(Id, Description, Item) :-
    arg(Id, Description, Item).

%!  item_term(+Description, +Id, -Term) is det.
%   Term is the item as the facts spell it.
item_term(Description, Id, Term) :-
    arg(Id, Description, Item),
    arg(1, Item, Term).

%!  entity_id(+Description, +Name, -Id) is semidet.
%   Fails if no fact mentions Name.
entity_id(Description, Name, Id) :-
    once(arg(Id, Description, entity(Name))).

%!  root_ids(+Description, -Ids:ordset) is det.
%   The expressions that are no other expression's argument.
root_ids(Description, Roots) :-
    findall(Id, arg(Id, Description, expression(_, _, _, _, _)), Expressions),
    findall(Id, ( arg(_, Description, expression(_, Ids, _, _, _)), member(Id, Ids) ), Nested),
    sort(Nested, Arguments),
    ord_subtract(Expressions, Arguments, Roots).

%!  ids_within(+Description, +Id, -Ids:ordset) is det.
%   Id and every item inside it, at any depth.
ids_within(Description, Id, Ids) :-
    findall(Inner, within(Description, Id, Inner), All),
    sort(All, Ids).

within(_, Id, Id).
within(Description, Id, Inner) :-
    arg(Id, Description, expression(_, Arguments, _, _, _)),
    member(Argument, Arguments),
    within(Description, Argument, Inner).
