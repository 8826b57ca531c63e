package headroom

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/prometheus/procfs"
)

// machine reads this machine's figures. assort and the engines that it has
// started are one's own. It needs Linux: elsewhere there are no readings.
type machine struct {
	mu   sync.Mutex
	last ticks
}

// ticks are processor seconds since the machine's start.
type ticks struct {
	taken          time.Time
	all, busy, own float64
}

// read is given the number of other queries that are running.
func (m *machine) read(queries float64) (r reading, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return r, err
	}
	stat, statErr := proc.Stat()
	room, roomErr := proc.Meminfo()
	average, averageErr := proc.LoadAvg()
	seconds, bytes, familyErr := family(proc)
	if err := errors.Join(statErr, roomErr, averageErr, familyErr); err != nil || room.MemTotalBytes == nil || room.MemAvailableBytes == nil {
		return r, err
	}
	spent, processors, total := stat.CPUTotal, float64(len(stat.CPU)), float64(*room.MemTotalBytes)
	last, busy := m.last, spent.User+spent.Nice+spent.System
	m.last = ticks{time.Now(), busy + spent.Idle + spent.Iowait + spent.IRQ + spent.SoftIRQ + spent.Steal, busy, seconds}
	r.all[memory], r.ownMemory = 100*(total-float64(*room.MemAvailableBytes))/total, 100*bytes/total
	if passed := m.last.all - last.all; passed > 0 && time.Since(last.taken) < 10*sampleEvery {
		r.all[cpu], r.ownCPU = 100*(busy-last.busy)/passed, 100*(seconds-last.own)/passed
		r.all[load], r.queries = loadOf(average.Load1, float64(stat.ProcessesRunning), processors), 100*queries/processors
	}
	return r, nil
}

// family sums up this process and its descendants.
func family(proc procfs.FS) (seconds, bytes float64, err error) {
	all, err := proc.AllProcs()
	children := map[int][]procfs.ProcStat{}
	var members []procfs.ProcStat
	for _, p := range all {
		switch stat, err := p.Stat(); {
		case err != nil: // it has ended
		case stat.PID == os.Getpid():
			members = append(members, stat)
		default:
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	for i := 0; i < len(members); i++ {
		seconds, bytes = seconds+members[i].CPUTime(), bytes+float64(members[i].ResidentMemory())
		members = append(members, children[members[i].PID]...)
	}
	return seconds, bytes, err
}
