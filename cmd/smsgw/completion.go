package main

import (
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (cmd *completionCmd) Run(k *kong.Context, c *console) error { //nolint:unparam // kong requires the result
	switch commands := visibleCommands(k); cmd.Shell {
	case "bash":
		c.bashCompletion(commands)
	case "zsh":
		c.zshCompletion(commands)
	default:
		c.fishCompletion(commands)
	}
	return nil
}

// words returns what may follow a command, other than flags and file names.
func words(command *kong.Node) (words []string) {
	for _, child := range command.Children {
		words = append(words, child.Name)
	}
	for _, argument := range command.Positional {
		if argument.Enum != "" {
			words = append(words, argument.EnumSlice()...)
		}
	}
	return words
}

func (c *console) bashCompletion(commands []*kong.Node) {
	c.printf("_smsgw() {\n\tlocal word=${COMP_WORDS[COMP_CWORD]} words= flags=\n\tcase $COMP_CWORD:${COMP_WORDS[1]} in\n")
	var names []string
	for _, command := range commands {
		names = append(names, command.Name)
	}
	c.printf("\t1:*) words=%s ;;\n", shellWord(strings.Join(names, " ")))
	for _, command := range commands {
		var flags []string
		for _, flag := range visibleFlags(command) {
			flags = append(flags, "--"+flag.Name)
		}
		c.printf("\t*:%s) words=%s flags=%s ;;\n", command.Name, shellWord(strings.Join(words(command), " ")), shellWord(strings.Join(flags, " ")))
	}
	c.printf("\tesac\n\t[[ $word == -* ]] && words=\"$flags --help\"\n\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n")
	c.printf("complete -o default -F _smsgw smsgw\n")
}

func (c *console) zshCompletion(commands []*kong.Node) {
	c.printf("#compdef smsgw\nif ((CURRENT == 2)); then\n\tlocal -a names=(\n")
	for _, command := range commands {
		c.printf("\t\t%s\n", shellWord(command.Name+":"+command.Help))
	}
	c.printf("\t)\n\t_describe command names\n\treturn\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n")
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`)
	for _, command := range commands {
		c.printf("%s) _arguments", command.Name)
		for _, flag := range visibleFlags(command) {
			spec := "--" + flag.Name + "=[" + escape.Replace(flag.Help) + "]:value:_files"
			if flag.IsBool() {
				spec = "--" + flag.Name + "[" + escape.Replace(flag.Help) + "]"
			}
			c.printf(" \\\n\t%s", shellWord(spec))
		}
		rest := "*:file:_files"
		if words := words(command); words != nil {
			rest = "*:word:(" + strings.Join(words, " ") + ")"
		}
		c.printf(" %s ;;\n", shellWord(rest))
	}
	c.printf("esac\n")
}

func (c *console) fishCompletion(commands []*kong.Node) {
	quote := func(s string) string { return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s) + "'" }
	for _, command := range commands {
		c.printf("complete -c smsgw -f -n __fish_use_subcommand -a %s -d %s\n", command.Name, quote(command.Help))
		within := "complete -c smsgw -n " + quote("__fish_seen_subcommand_from "+command.Name)
		if words := words(command); words != nil {
			c.printf("%s -f -a %s\n", within, quote(strings.Join(words, " ")))
		}
		for _, flag := range visibleFlags(command) {
			value := " -r"
			if flag.IsBool() {
				value = ""
			}
			c.printf("%s -l %s%s -d %s\n", within, flag.Name, value, quote(flag.Help))
		}
	}
}
