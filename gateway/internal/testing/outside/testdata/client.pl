# Usage: perl client.pl PORT. Sends one message on a pair of binds, and prints its receipt and its state.
use strict;
use warnings;
use Net::SMPP;

my @login = ('127.0.0.1', port => $ARGV[0], system_id => 'app', password => 'secret');
my ($receiver) = Net::SMPP->new_receiver(@login) or die "no receiver: $!";
my ($sender) = Net::SMPP->new_transmitter(@login) or die "no transmitter: $!";

my $sent = $sender->submit_sm(source_addr => '15555550100', destination_addr => '447700900123', registered_delivery => 1, short_message => 'Hello');
die "submit_sm: status $sent->{status}" if $sent->{status};
my $receipt = $receiver->read_pdu() or die 'no receipt';
$receiver->deliver_sm_resp(seq => $receipt->{seq}, message_id => '');
my $query = $sender->query_sm(message_id => $sent->{message_id}, source_addr => '15555550100');
print join(' ', $sent->{message_id}, unpack('Z*', $receipt->{receipted_message_id}), $query->{message_state}, $receipt->{short_message}), "\n";
$_->unbind() for $sender, $receiver;
