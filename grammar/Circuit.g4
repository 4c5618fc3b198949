// The maskc circuit language. docs/language.md gives its meaning; `make parser` regenerates the
// parser. Operators are layered lists, not left-recursive rules, so that a sum of a thousand terms
// is a flat node and not a tree a thousand deep.
grammar Circuit;

module: (importItem | constant | field | function | testItem | assertion)* EOF;

importItem: 'import' importName (',' importName)* 'from' STRING ';';
importName: name ('as' name)?;

constant: 'const' name (':' typeName)? '=' expression ';';

field: 'field' NAME '=' expression ';';

function: EXPORT? 'fn' name generics? '(' (parameter (',' parameter)* ','?)? ')' '->' results block;
generics: '<' name (',' name)* '>';
parameter: secrecy = (SECRET | PUBLIC)? name ':' typeName;
results: typeName | '(' parameter (',' parameter)* ','? ')';

// `u32`, `u<W>`, `mod<Q>`, `int` and fields are ordinary names, and so free for ports and variables.
typeName: NAME ('<' additive '>')? ('[' expression ']')*;

testItem: 'test' name portValues '->' portValues ';';
portValues: '(' (portValue (',' portValue)* ','?)? ')';
portValue: name '=' STRING;

assertion: 'assert' name ('<' additive (',' additive)* '>')? '==' expression ';';

block: '{' statement* '}';
statement: constant | declaration | loop | conditional | returnStatement | assignment;
declaration: 'let' (name (':' typeName)? ('=' expression)? | unpacked '=' expression) ';';
unpacked: '(' name (',' name)+ ')';
loop: 'for' name 'in' expression '..' expression block;
conditional: 'if' expression block ('else' 'if' expression block)* ('else' block)?;
returnStatement: 'return' expression ';';
assignment:
    postfix operator = (
        '=' | '^=' | '&=' | '|=' | '<<=' | '>>=' | '<<<=' | '>>>=' | '+=' | '-=' | '*='
    ) expression ';';

// C's precedence, loosest first. Rotations bind like shifts.
expression: conjunction ('||' conjunction)*;
conjunction: bitOr ('&&' bitOr)*;
bitOr: bitXor ('|' bitXor)*;
bitXor: bitAnd ('^' bitAnd)*;
bitAnd: equality ('&' equality)*;
equality: comparison (('==' | '!=') comparison)*;
comparison: shift (('<' | '<=' | '>' | '>=') shift)*;
shift: additive (('<<' | '>>' | '<<<' | '>>>') additive)*;
additive: multiplicative (('+' | '-') multiplicative)*;
multiplicative: unary (('*' | '/' | '%') unary)*;
unary: ('~' | '-' | '!')* power;
power: postfix ('**' postfix)?;
postfix: (NUMBER | conversion | call | name | array | group) subscript*;
subscript: '[' expression ('..' expression)? ']';
conversion: 'to_mod' '<' additive '>' '(' expression ','? ')';
call: name '(' (expression (',' expression)* ','?)? ')';
array: '[' expression (repeated = ';' expression | (',' expression)* ','?) ']';
group: '(' expression (',' expression)* ')';

// Words that are keywords only where the grammar needs them.
name:
    NAME | 'as' | 'assert' | 'field' | 'from' | 'import' | 'in' | 'test' | 'to_mod'
    | EXPORT | PUBLIC | SECRET;

EXPORT: 'export';
PUBLIC: 'public';
SECRET: 'secret';
NAME: [a-zA-Z_] [a-zA-Z0-9_]*;
NUMBER: [0-9] [a-zA-Z0-9_]*;
STRING: '"' (~["\n]* | [0-9a-fA-FxX \t\n]*) '"'; // only hex may run over several lines

SPACE: [ \t\f\n]+ -> skip;
LINE_COMMENT: '//' ~[\n]* -> skip;
BLOCK_COMMENT: '/*' .*? '*/' -> skip;

// No rule accepts these two; they exist so that the parser can say what is wrong.
OPEN_COMMENT: '/*';
STRAY: .;
