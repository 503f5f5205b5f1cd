"""CPython runs each expression, and the claim that it has another outcome must then not be proved."""

from pathlib import Path

import pytest

from tests.conftest import run
from tests.objects import classes

SUBCLASSES = """
P(n)+0; P(n)*1; +P(n); abs(P(n)); P(n)//1; P(n)%9; P(n)**1; P(n)<<0; P(n)&7; int(P(n)); max(P(n),0);
min(P(n),9); sum([P(n)]); sum([],P(n)); P(n) or 0; divmod(P(n),9)[1]; round(P(n)); math.floor(P(n));
operator.index(P(n)); P(n).real; P(n).conjugate(); P(n).bit_length(); copy.copy(P(n));
copy.deepcopy(P(n)); P(n) in range(5); P(n) in (3,4); P(n) in {3}; P(n) in [n]; {3:1}[P(n)];
{P(n):1}.get(3); next(iter({P(n),3})); next(iter({3,P(n)})); list({P(n):1,3:2})[0]; [1,2,3,4][P(n)];
len(range(P(n))); range(P(n)).stop; sorted([P(n),5])[0]; P(n)+Other(); P(n)==Other(); Other()==P(n);
P(n) in Other(); Other()[P(n)]; P(n)==3.0; P(n)<3.5; P(n)==True; str(R(n)); f"{R(n)}"; "%s"%R(n);
repr(R(n)); str(P(n)); match(P(n)); match(T((n,1))); match(S(s)); aug(P(n),0); aug(S(s),"");
aug(T((n,)),()); [1]*P(n)==[1,1,1]; P(n==3); P(n) is None; callable(P(n)); hasattr(P(n),"real");
hasattr(P(n),"__dict__"); isinstance(P(n),(str,int)); isinstance(S(s),P); S(s)+""; S(s)[:]; S(s)*1;
S(s).strip(); S(s).lower(); S(s).replace("z","y"); S(s).split("z")[0]; S(s).removeprefix("z");
S(s).ljust(0); S(s).zfill(0); S(s).splitlines()[0]; "".join([S(s)]); S("").join([s]);
"x".replace("x",S(s)); "zab".partition(S(s))[1]; S(s) in "cab"; "a" in S(s); "ab".startswith(S(s));
S(s)==s; S(s)<"b"; f"{S(s)}"; "%s"%S(s); "{}".format(S(s)); str(S(s)); S(n); len(S(s)); S(s) in {"ab"};
T((n,))+(); T((n,))[:]; tuple(T((n,))); T([n])==(3,); T((n,))==[3]; (*T((n,)),); T((n,))<(4,);
n in T((3,)); T((n,)).count(3); bool(T(())); list(reversed(T((n,1))))[0]; max(T((n,1)));
"""
ATTRS = """
A(n).x; A(-n).x; A(n).y; A(n,z=1)==A(n); A(n,1,2).x; put(A(n),n); put(A(n),-n); put2(A(n),-n);
attrs.evolve(A(n)).x; attrs.evolve(A(n),q=1).x; copy.copy(A(n)).x; A(n)==E(n); A(n)!=A(n); E(n).x;
put(E(n),n); B(None).x; B(s).x; put(B(n),s); B(n==3).x; C(n).x; C(n-1).x; put(C(0),1); D(n)==D(n);
len({D(n),D(n)}); len({A(n)}); F(n,0)<F(9,0); F(n)<=F(0); G(n).x; A(n)<A(1);
"""
PYDANTIC = """
M(x=n).x; M(x=-n).x; M(x=n==3).x; M(x="3").x; M(x=None).x; M(x=P(n)).x; M(x=0,items=[n==3]).items[0];
M(x=0,items=(n,)).items==[3]; M(x=0,f=n).f; M(n).x; M(x=n,q=1).x; M(x=n)==M(x=n,items=[]);
M(x=n)==M2(x=n); M(x=n).q; len({M(x=n)}); len(list(M(x=n))); dict(M(x=n))["x"]; bool(M(x=n));
hasattr(M(x=n),"items"); hasattr(M,"x"); N(x=n).x; N(x=n,q=1).x; put(N(x=0),n); N(x=None,y=n).x;
N(y=n).x; put2(K(x=0),n+1); put(K(x=0),n); W(s=" "+s).s; same(n); shared(n); default(n); again(n);
Q(x=n,u=0).x; Q(y=n,u=0).x; Q(y=n).x; Z(x=n-1).x; Z(x=n).x; Z(x=n==3).x; H(m=M(x=0),t=(n,)).t;
H(m=M(x=0),d={s:n}).d[s]; H(m={"x":n}).m.x; H(m=M2(x=n)).m==M2(x=3); M(x=n).model_copy(update={"x":1}).x;
M(x=n).model_copy(update={"q":1}).q; copy.deepcopy(M(x=n)).x;
"""


def false_claim(number, expression):
    call = f"tried(lambda: {expression})"
    found = eval(call, {**vars(classes), "n": 3, "s": "ab"})
    test = (
        "result is None"
        if found is None
        else f"type(result) is {type(found).__name__} and result == {found!r}"
    )
    return (
        f"@require(lambda n: n == 3)\n@require(lambda s: s == 'ab')\n@ensure(lambda result: not ({test}))\n"
        f"def claim_{number}(n: int, s: str):\n    return {call}\n"
    )


@pytest.mark.parametrize("listed", [SUBCLASSES, ATTRS, PYDANTIC], ids=["subclasses", "attrs", "pydantic"])
def test_the_prover_finds_the_outcome_or_refuses(listed, write, without_hunting):
    expressions = [each.strip() for each in listed.split(";")[:-1]]
    claims = "".join(false_claim(*each) for each in enumerate(expressions))
    rows = run(write(claims, header=Path(classes.__file__).read_text(encoding="utf-8"))).results
    verdicts = dict(zip(expressions, (row.verdict for row in rows), strict=True))
    assert not {text: each for text, each in verdicts.items() if each not in ("refuted", "unsupported")}
    assert sum(each == "refuted" for each in verdicts.values()) > len(verdicts) / 2
