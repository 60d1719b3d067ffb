package timeline

func (e *Envelope) append(w writer, at Time) writer {
	w = w.string(12, e.Account)
	w = w.string(13, e.From.Addr)
	w = w.string(14, e.To.Addr)
	w = w.bytes(15, e.Content.Data)
	w = w.uint(64, uint64(e.From.TON))
	w = w.uint(65, uint64(e.From.NPI))
	w = w.uint(66, uint64(e.To.TON))
	w = w.uint(67, uint64(e.To.NPI))
	w = w.uint(68, uint64(e.Content.Alphabet))
	w = w.uint(69, uint64(e.Content.Coding))
	w = w.bytes(70, e.Content.Header)
	w = w.bytes(71, e.TLVs)
	w = w.uint(72, uint64(e.Wishes))
	w = w.string(73, e.ServiceType)
	w = w.uint(74, uint64(e.ESMClass))
	w = w.uint(75, uint64(e.ProtocolID))
	w = w.uint(76, uint64(e.Priority))
	w = w.time(77, e.SendAt, at)
	w = w.time(78, e.Expires, at)
	w = w.flag(79, e.OwnValidity)
	w = w.string(80, e.Route)
	w = w.uint(81, uint64(e.Units))
	w = w.uint(82, uint64(e.Group))
	w = w.uint(83, uint64(e.ReplyTo))
	w = w.uint(84, uint64(e.Reference))
	w = w.uint(85, uint64(e.Total))
	w = w.uint(86, uint64(e.Seq))
	w = w.flag(87, e.ReplaceIfPresent)
	w = w.string(88, e.ClientReference)
	w = w.string(89, e.RequestKey)
	w = w.uint(90, e.RequestDigest)
	w = w.string(91, e.Code)
	w = w.time(92, e.RespondBy, at)
	w = w.uint(93, uint64(e.Place))
	w = w.uint(94, uint64(e.EscalatedFrom))
	w = w.flag(103, e.DropText)
	w = w.string(104, e.Node)
	w = w.flag(120, e.AccountValidity)
	w = w.flag(121, e.DropTextEarly)
	w = w.uint(123, uint64(e.Price))
	w = w.flag(124, e.Priced)
	w = w.uint(130, uint64(e.TextSum))
	if s := e.Suspicion; s != nil {
		w = w.flag(131, true).string(132, s.Signal).string(133, s.Range).string(134, s.Reason)
	}
	if h := e.Hook; h != nil {
		w = w.uint(95, uint64(h.Style)+1).string(96, h.URL).string(97, h.Lane).string(98, h.Detail)
	}
	if q := e.Question; q != nil {
		w = w.uint(99, uint64(q.Handsets)+1).bytes(100, q.FollowUps).uint(105, uint64(q.Reserved)).flag(122, q.FirstToAccept)
		w = w.uint(125, uint64(q.ReservedCredit))
		for _, word := range q.Accept {
			w = w.string(101, word)
		}
		for _, word := range q.Decline {
			w = w.string(102, word)
		}
	}
	return w
}

func (e *Envelope) set(f field, at Time) {
	switch f.number {
	case 12:
		e.Account = string(f.bytes)
	case 13:
		e.From.Addr = string(f.bytes)
	case 14:
		e.To.Addr = string(f.bytes)
	case 15:
		e.Content.Data = f.bytes
	case 64:
		e.From.TON = byte(f.uint)
	case 65:
		e.From.NPI = byte(f.uint)
	case 66:
		e.To.TON = byte(f.uint)
	case 67:
		e.To.NPI = byte(f.uint)
	case 68:
		e.Content.Alphabet = byte(f.uint)
	case 69:
		e.Content.Coding = byte(f.uint)
	case 70:
		e.Content.Header = f.bytes
	case 71:
		e.TLVs = f.bytes
	case 72:
		e.Wishes = Wishes(f.uint)
	case 73:
		e.ServiceType = string(f.bytes)
	case 74:
		e.ESMClass = byte(f.uint)
	case 75:
		e.ProtocolID = byte(f.uint)
	case 76:
		e.Priority = byte(f.uint)
	case 77:
		e.SendAt = f.time(at)
	case 78:
		e.Expires = f.time(at)
	case 79:
		e.OwnValidity = f.uint != 0
	case 80:
		e.Route = string(f.bytes)
	case 81:
		e.Units = int(f.uint)
	case 82:
		e.Group = ID(f.uint)
	case 83:
		e.ReplyTo = ID(f.uint)
	case 84:
		e.Reference = uint16(f.uint)
	case 85:
		e.Total = byte(f.uint)
	case 86:
		e.Seq = byte(f.uint)
	case 87:
		e.ReplaceIfPresent = f.uint != 0
	case 103:
		e.DropText = f.uint != 0
	case 104:
		e.Node = string(f.bytes)
	case 120:
		e.AccountValidity = f.uint != 0
	case 121:
		e.DropTextEarly = f.uint != 0
	case 123:
		e.Price = int64(f.uint)
	case 124:
		e.Priced = f.uint != 0
	case 130:
		e.TextSum = uint32(f.uint)
	case 131:
		e.Suspicion = new(Suspicion)
	case 132, 133, 134:
		e.Suspicion.set(f)
	default:
		e.setExchange(f, at)
	}
}

// setExchange reads the fields about who is told, and who must answer.
func (e *Envelope) setExchange(f field, at Time) {
	switch n, h, q := f.number, e.Hook, e.Question; {
	case n == 88:
		e.ClientReference = string(f.bytes)
	case n == 89:
		e.RequestKey = string(f.bytes)
	case n == 90:
		e.RequestDigest = f.uint
	case n == 91:
		e.Code = string(f.bytes)
	case n == 92:
		e.RespondBy = f.time(at)
	case n == 93:
		e.Place = int(f.uint)
	case n == 94:
		e.EscalatedFrom = ID(f.uint)
	case n == 95:
		e.Hook = &Hook{Style: HookStyle(f.uint - 1)}
	case n == 96 && h != nil:
		h.URL = string(f.bytes)
	case n == 97 && h != nil:
		h.Lane = string(f.bytes)
	case n == 98 && h != nil:
		h.Detail = string(f.bytes)
	case n == 99:
		e.Question = &Question{Handsets: int(f.uint - 1)}
	case n == 100 && q != nil:
		q.FollowUps = f.bytes
	case n == 105 && q != nil:
		q.Reserved = int(f.uint)
	case n == 122 && q != nil:
		q.FirstToAccept = f.uint != 0
	case n == 125 && q != nil:
		q.ReservedCredit = int64(f.uint)
	case n == 101 && q != nil:
		q.Accept = append(q.Accept, string(f.bytes))
	case n == 102 && q != nil:
		q.Decline = append(q.Decline, string(f.bytes))
	}
}
