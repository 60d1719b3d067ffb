package admit_test

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const firstToAccept = `{"to": ["447700900001", "447700900002", "447700900003"], "text": "Pump 4", "respond_by": "1m",
	"first_to_accept": true, "text_to_others": "{taker} has it."}`

func TestTextToTheOthersIsReservedUnderTheCap(t *testing.T) {
	rig.Equal(t, "with room for four", newBench(t, settingstest.Tables{Account: "daily_cap = 4"}).send(firstToAccept), refusal.CapReached)
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 5"})
	rig.Equal(t, "with room for five", b.send(firstToAccept), "")
	rig.Equal(t, "a message beside it", b.send(simple), refusal.CapReached)
}

func TestOnlyAValidityThatSomebodyChoseIsPassedOn(t *testing.T) {
	for keys, want := range map[string]bool{"": false, `validity = "2m"`: true, `validity = "3d"`: true} {
		b := newBench(t, settingstest.Tables{Account: keys})
		rig.Equal(t, "with "+keys, b.Message(b.submit().ID).ValidityChosen(), want)
	}
}

func TestWatchCopiesOnlyATextThatAFollowUpQuotes(t *testing.T) {
	for text, want := range map[string]string{"Nobody came": "", "Missed: {text}": "Hello"} {
		b := newBench(t, settingstest.Tables{
			Account: `escalation = "p"`,
			Rest:    "[[escalation]]\nname = \"p\"\nrespond_by = \"1m\"\non_no_response = [{to = [\"447700900009\"], text = \"" + text + "\"}]",
		})
		watch := b.Message(b.submit().ID.Watch())
		rig.Equal(t, "the copy for "+text, string(watch.Content.Data), want)
	}
}
