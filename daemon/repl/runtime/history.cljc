(ns calva-bd.history
  "Keeps our own work out of *1, *2 and *3. A server prints a value after it has made it *1, so printing is the moment
  to take that back.")

(defn current [] [*1 *2 *3])

(defn- restore! [[newest older oldest]]
  #?(:bb nil
     :org.babashka/nbb (doseq [[v value] {#'*1 newest, #'*2 older, #'*3 oldest}]
                         (alter-var-root v (constantly value)))
     :default (do (set! *1 newest) (set! *2 older) (set! *3 oldest))))

(defonce ^:private saved (atom nil))

(defn save! []
  (reset! saved (current))
  nil)

(defn restore-saved! []
  (some-> @saved restore!)
  nil)

#?(:cljs
   (deftype Printed [text history]
     IPrintWithWriter
     (-pr-writer [_ writer _]
       (restore! history)
       (-write writer text))))

(defn printed-as
  "A value that prints as the text, and puts the history back as it does."
  [text history]
  #?(:bb (symbol text)
     :cljs (->Printed text history)
     :clj [text history]))

#?(:bb nil
   :cljs nil
   :clj
   (defn print-restoring
     "nREPL's printer for what `printed-as` gives."
     [[text history] ^java.io.Writer writer _]
     (restore! history)
     (.write writer ^String text)))
