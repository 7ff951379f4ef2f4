"""A small knowledge base with no notes, for the tests of the parts that sit above the engine."""

FERRY = """\
vocabulary V {
    type Deck := {Lower, Upper, Sun_Deck}
    type Bag := {Suitcase, Bicycle}
    [the age of the passenger (years)] age : () -> Int // input
    [the deck] deck : () -> Deck // input
    [the sea is rough] rough : () -> Bool // input
    [the passenger brings the bag] brings : Bag -> Bool // input
    [the price of a deck (euros)] price : Deck -> Real // table
    [the fare (euros)] fare : () -> Real // derived
    [the passenger can travel alone] alone : () -> Bool // derived
}
theory T:V {
    [Passengers are 0 to 110 years old.] 0 =< age() =< 110.
    [Passengers of 16 or over can travel alone, unless the sea is rough.] alone() <=> age() >= 16 & ~rough().
    [The lower deck costs 10 euros.] price(Lower) = 10.
    [The upper deck costs 15 euros.] price(Upper) = 15.
    [The sun deck costs 15 euros.] price(Sun_Deck) = 15.
    [The sun deck is closed in a rough sea.] rough() => deck() ~= Sun_Deck.
    [Children under 12 pay half.] fare() = price(deck()) * (if age() < 12 then 0.5 else 1.0).
}
"""
