"""Reading a Lucene index in bulk, with loops that run inside Java.

A call across the bridge takes microseconds, and a large field has a hundred million postings. Java
can join its own methods into a loop at run time, so no compiler is needed. Only a job may call
anything here.
"""

from functools import reduce
from pathlib import Path
from typing import Any

from eventa_search.index.lucene.jvm import java, lucene

# Little-endian: each posting's row as an int32 and its count as an int16, and each term's number
# of postings as an int32.
ROWS, COUNTS, FREQUENCIES = "rows", "counts", "frequencies"
_MOST_COUNT = 2**15 - 1
_INDEX = "org/apache/lucene/index"


def directory(folder: Path) -> Any:
    # Through a URI, since Java reads a plain path in the locale's encoding.
    address = java("java.net.URI").create(folder.absolute().as_uri())
    return lucene("store.FSDirectory").open(java("java.nio.file.Paths").get(address))


def write_postings(reader: Any, field: str, folder: Path) -> str:
    """Write the field's postings, term after term. Returns its terms, sorted, each on a line."""
    target, context = directory(folder), lucene("store.IOContext").DEFAULT
    files = {name: target.createOutput(name, context) for name in (ROWS, COUNTS, FREQUENCIES)}
    names = java("java.lang.StringBuilder")()
    signature = f"(L{_INDEX}/IndexReader;Ljava/lang/String;)L{_INDEX}/Terms;"
    try:
        # The bridge would call the method of this name that the class inherits.
        find = _function(f"{_INDEX}/MultiTerms", "getTerms", signature)
        terms = find.invokeWithArguments(reader, field)
        if terms is not None:
            _each_term(terms.iterator(), names, files).invokeWithArguments(
                java("java.util.ArrayList")()
            )
    finally:
        for file in (*files.values(), target):
            file.close()
    return str(names.toString())


def _each_term(terms: Any, names: Any, files: dict[str, Any]) -> Any:
    """while terms.next(): write its name, its number of postings, and each posting."""
    join, listing = java("java.lang.invoke.MethodHandles"), f"L{_INDEX}/PostingsEnum;"

    def write(kind: str, code: str, file: str) -> Any:
        return _method("org/apache/lucene/store/DataOutput", kind, f"({code})V").bindTo(files[file])

    def of_terms(name: str, signature: str, owner: str = f"{_INDEX}/TermsEnum") -> Any:
        return _method(owner, name, signature).bindTo(terms)

    text, reference = "Ljava/lang/String;", "org/apache/lucene/util/BytesRef"
    append = _method("java/lang/StringBuilder", "append", f"({text})Ljava/lang/StringBuilder;")
    append = join.dropReturn(append.bindTo(names))
    name = _piped(
        of_terms("term", f"()L{reference};"), _method(reference, "utf8ToString", f"(){text}")
    )
    frequency = of_terms("docFreq", "()I")

    row = _piped(_method(f"{_INDEX}/PostingsEnum", "nextDoc", "()I"), write("writeInt", "I", ROWS))
    integer = java("java.lang.Integer")
    most = join.constant(integer.TYPE, integer(_MOST_COUNT))
    count = _piped(
        _method(f"{_INDEX}/PostingsEnum", "freq", "()I"),
        join.collectArguments(_function("java/lang/Math", "min", "(II)I"), 0, most),
        join.explicitCastArguments(write("writeShort", "S", COUNTS), _type("(I)V")),
    )
    posting = join.dropArguments(_in_turn(row, count), 0, _type("(I)V").parameterList())
    times = join.dropArguments(frequency, 0, _type(f"({listing})V").parameterList())
    postings = of_terms("postings", f"({listing}){listing}").bindTo(None)

    term = _in_turn(
        _piped(name, append),
        append.bindTo(java("java.lang.String")("\n")),
        _piped(frequency, write("writeInt", "I", FREQUENCIES)),
        _piped(postings, join.countedLoop(times, None, posting)),
    )
    is_given = _function("java/util/Objects", "nonNull", "(Ljava/lang/Object;)Z")
    advance = of_terms("next", f"()L{reference};").asType(_type("()Ljava/lang/Object;"))
    return join.whileLoop(None, _piped(advance, is_given), term)


def _piped(*steps: Any) -> Any:
    """Each step is given the result of the one before."""
    return reduce(java("java.lang.invoke.MethodHandles").filterReturnValue, steps)


def _in_turn(*steps: Any) -> Any:
    """Each step is given the same arguments."""
    join = java("java.lang.invoke.MethodHandles")
    return reduce(lambda before, step: join.foldArguments(step, before), steps)


def _method(owner: str, name: str, signature: str) -> Any:
    return _lookup().findVirtual(_class(owner), name, _type(signature))


def _function(owner: str, name: str, signature: str) -> Any:
    return _lookup().findStatic(_class(owner), name, _type(signature))


def _lookup() -> Any:
    return java("java.lang.invoke.MethodHandles").publicLookup()


def _class(name: str) -> Any:
    return _loader().loadClass(name.replace("/", "."))


def _type(signature: str) -> Any:
    return java("java.lang.invoke.MethodType").fromMethodDescriptorString(signature, _loader())


def _loader() -> Any:
    return java("java.lang.ClassLoader").getSystemClassLoader()
