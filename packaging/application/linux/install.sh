#!/bin/sh
# Adds this folder's application to the menu and the PATH of the user who runs it. The folder stays where it is.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/prompt-workbench.desktop
icon=$data/icons/hicolor/scalable/apps/prompt-workbench.svg
link=$HOME/.local/bin/workbench

# Another installation, such as pipx's, may have the name. A link into a folder that has moved leads nowhere.
link_is_free() {
    [ ! -e "$link" ] || [ -e "$(readlink -f "$link")-python" ]
}

case ${1:-} in
"")
    mkdir -p "$(dirname "$entry")" "$(dirname "$icon")" "$(dirname "$link")"
    cp "$here/prompt-workbench.svg" "$icon"
    # A desktop entry escapes twice: for its quotes, and for the file.
    quoted=$(printf %s "$here/workbench" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    {
        grep -v '^Exec=' "$here/prompt-workbench.desktop"
        printf 'Exec="%s" %%F\n' "$quoted"
    } >"$entry"
    echo "Prompt Workbench is in the menu."
    if link_is_free; then
        ln -sfn "$here/workbench" "$link"
        echo "The command is $link."
    else
        echo "$link is another program, and was left alone. The command is $here/workbench."
    fi
    ;;
--remove)
    rm -f "$entry" "$icon"
    if link_is_free; then rm -f "$link"; fi
    echo "Prompt Workbench is out of the menu. To finish, delete $here. Your settings and history stay."
    ;;
*)
    echo "usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac
